package org.jroce.core.observe;

import java.util.Locale;

/** Every counter, declared once. Its printed name is the constant in lower case, and is mlx5's where mlx5 has one. */
public enum Counter {
    TX_PACKETS("packets sent"),
    TX_BYTES("bytes sent, from the Ethernet header to the ICRC"),
    RX_PACKETS("packets that passed the checks on entry"),
    RX_BYTES("bytes in those packets, from the Ethernet header to the ICRC"),

    // The requester.
    TX_REQUEST_PACKETS("request packets sent, resends included"),
    RETRANSMITTED_PACKETS("request packets sent again"),
    RX_ACKS("ACKs received"),
    RX_FETCH_RESPONSES("READ response packets and atomic results stored"),
    REQ_COMPLETED_BYTES("payload bytes acknowledged or read, counted packet by packet; on UC and UD, those sent"),
    PACKET_SEQ_ERR("sequence-error NAKs received"),
    IMPLIED_NAK_SEQ_ERR("gaps in READ or atomic responses, which count as NAKs"),
    RNR_NAK_RETRY_ERR("RNR NAKs received"),
    LOCAL_ACK_TIMEOUT_ERR("expiries of the ACK timer"),
    PORT_HELD_TIMEOUT_ERR("ACK timeouts that a request spent waiting for a port that was paused or took no frame"),
    REQ_REMOTE_INVALID_REQUEST("invalid-request NAKs received"),
    REQ_REMOTE_ACCESS_ERRORS("remote-access-error NAKs received"),
    REQ_REMOTE_OPERATION_ERRORS("remote-operational-error NAKs received"),
    REQ_TRANSPORT_RETRIES_EXCEEDED("QPs that used up their retries"),
    REQ_RNR_RETRIES_EXCEEDED("QPs that used up their RNR retries"),
    REQ_CQE_ERROR("send completions with an error, flushes included"),
    REQ_CQE_FLUSH_ERROR("send requests flushed"),
    EARLY_RESPONSE("responses that came after a lost READ or atomic response"),
    STALE_RESPONSE("responses for a PSN that is not outstanding"),

    // The responder.
    RX_WRITE_REQUESTS("WRITE messages received"),
    RX_SEND_REQUESTS("SEND messages received"),
    RX_READ_REQUESTS("READ requests accepted"),
    RX_ATOMIC_REQUESTS("atomic requests executed, ATOMIC WRITEs included"),
    RX_FLUSH_REQUESTS("FLUSH requests executed"),
    RX_MESSAGE_BYTES(
            "payload bytes of SENDs and WRITEs placed in memory, each counted once; on UC, only of whole messages"),
    RX_UC_BYTES("payload bytes that UC QPs placed in memory, counted packet by packet"),
    RX_UC_DISCARDED_BYTES("placed bytes of UC messages that then lost a packet or ended in an error"),
    RX_READ_BYTES("bytes that the accepted READ requests asked for"),
    TX_READ_BYTES("payload bytes of READ responses sent, each counted once"),
    TX_ACKS("ACKs sent"),
    TX_NAKS("NAKs sent, RNR NAKs included"),
    OUT_OF_SEQUENCE("request packets that came before their turn, or on UC after a gap in their message"),
    DUPLICATE_REQUEST("request packets that came again"),
    OUT_OF_BUFFER("packets that found no receive request"),
    RESP_INVALID_REQUEST("requests refused as invalid"),
    RESP_REMOTE_ACCESS_ERRORS("requests refused for their key, range or permission"),
    RESP_OPERATION_ERRORS("requests that failed on this side's own memory"),
    RESP_CQE_ERROR("receive completions with an error, flushes included"),
    RESP_CQE_FLUSH_ERROR("receive requests flushed"),
    CQ_OVERRUNS("completions lost to a full completion queue"),

    DISCARDED_WORK_REQUESTS("work requests that a reset of their QP overtook, or that were malformed"),
    ASYNC_EVENTS_LOST("asynchronous events lost because nobody took the earlier ones"),

    // Congestion control.
    NP_ECN_MARKED_ROCE_PACKETS("data packets that arrived marked CE"),
    NP_BACKLOG_MARKED_PACKETS("data packets taken as marked because the receive ring was filling"),
    NP_CNP_SENT("CNPs sent"),
    RP_CNP_HANDLED("CNPs acted on"),
    RP_CNP_IGNORED("CNPs that came while congestion control was off, or had no use for them"),
    RP_RATE_DECREASES("cuts of the rate or the window"),
    RP_RATE_INCREASES("increases of the rate or the window"),

    // jroce's extension: feedback, selective repeat and spraying.
    EXT_WANTED("connections that asked their peer for jroce's extension"),
    EXT_AGREED("those of them that got all that they asked for"),
    EXT_TX_OFFERS("offers of the extension sent, answers included"),
    EXT_RX_EARLY_OFFERS("offers that came before their QP was ready, which its own offer or a later one makes up for"),
    EXT_TX_FEEDBACK("feedback packets sent"),
    EXT_RX_FEEDBACK("feedback packets received"),
    EXT_FEEDBACK_TIMEOUTS("times that packets were in flight and no feedback came"),
    SR_OVERTAKEN("packets taken for lost because later ones arrived"),
    SR_TRIMS_REPORTED("packets that the peer reported as trimmed"),
    SR_RESENT_ACKS("ACKs and NAKs sent again by selective repeat"),
    SR_RESENT_RESPONSES("READ or atomic responses sent again by selective repeat"),
    SR_LATE_ARRIVALS("packets that were overtaken and still arrived, which lengthens the wait before a resend"),
    SR_RX_OUT_OF_ORDER("packets that came before their turn, and were kept"),
    SR_RX_PLACED_EARLY("those of them whose payload went straight to its place in memory"),
    SR_RX_DUPLICATES("packets whose sequence number had come before"),
    SR_RX_TRIMMED("packets that arrived without their payload"),
    SR_RX_NO_ROOM("packets that came too far ahead of their turn to be kept"),
    SPRAY_PORTS_SKIPPED("times that a source port was passed over because its path had marked or trimmed a packet"),
    SPRAY_PORTS_RETIRED("times that a source port was put aside because its packets kept getting lost"),

    // Priority flow control.
    RX_PAUSE_CTRL_PHY("PFC frames received"),
    RX_PAUSE_IGNORED("PFC frames that named a priority for which PFC is off"),
    RX_PAUSE_DURATION("microseconds spent paused, summed over the priorities"),
    TX_PAUSE_CTRL_PHY("PFC frames sent"),
    TX_PAUSE_STORM_ERROR_EVENTS("times that the storm watchdog stopped this NIC's pauses"),

    // Planted faults.
    FAULT_DROPS("packets that a fault dropped"),
    FAULT_DUPLICATES("packets that a fault sent twice"),
    FAULT_DELAYS("packets that a fault delayed"),
    FAULT_REORDERS("packets that a fault let others overtake"),
    FAULT_CORRUPTIONS("packets in which a fault flipped a bit"),
    FAULT_MARKS("packets that a fault marked CE"),
    FAULT_CNPS("CNPs that a fault made"),
    FAULT_PAUSES("PFC frames that a fault made"),

    // Segmentation offload.
    OFFLOAD_TX_TRAINS("segmentation-offload (GSO) batches sent"),
    OFFLOAD_RX_TRAINS("segmentation-offload (GSO) batches received, and split into their packets"),

    // AF_XDP.
    XDP_TX_FRAMES("frames sent through AF_XDP"),
    XDP_RX_FRAMES("frames received through AF_XDP; the rest came through AF_PACKET"),

    // The connection manager.
    CM_TX_MESSAGES("CM messages sent"),
    CM_RX_MESSAGES("CM messages received, those for other devices on the interface included"),
    CM_RETRANSMITS("CM messages sent again"),
    CM_DUPLICATES("connection requests and replies that came again"),
    CM_IGNORED("management datagrams of an unknown kind, for an unknown connection, or for another device"),
    CM_OVERFLOW("CM messages dropped because a listener's backlog or the queue to send was full"),

    // Drops on entry.
    RX_NOT_ROCE("frames that were not RoCE"),
    RX_TRUNCATED("frames shorter than their headers say"),
    RX_MALFORMED("packets whose lengths or fields contradict each other"),
    RX_BAD_IP_CHECKSUM("packets with a bad IPv4 header checksum"),
    RX_ICRC_ENCAPSULATED("packets with a bad ICRC"),
    RX_BAD_VERSION("packets of another transport version"),
    RX_BAD_PKEY("packets of another partition"),
    RX_BAD_QKEY("datagrams with another Q_Key than their QP's"),
    RX_UNKNOWN_QP("packets for a QP that does not exist"),
    RX_UNKNOWN_GROUP("multicast packets for a group that no QP is attached to"),
    RX_WRONG_SERVICE("packets of another service type than their QP"),
    RX_UNAGREED_EXTENSION("packets with jroce's extension, to which their QP had not agreed"),
    RX_QP_NOT_READY("packets for a QP in a state that takes none"),
    RX_WRONG_ADDRESS("packets whose addresses, framing or VLAN are not their connection's"),

    // Losses in the kernel.
    LINK_DOWNED("times that the interface was taken down or lost its carrier"),
    RX_RING_OVERFLOW("frames that the kernel dropped because the receive ring was full"),
    TX_LINK_DOWN_DISCARDS("frames not sent because the interface was down"),
    TX_OVERSIZE_DISCARDS("frames not sent because they exceeded the interface's MTU"),
    TX_REFUSED_DISCARDS("frames that the kernel or the driver kept refusing");

    private final String label = name().toLowerCase(Locale.ROOT);
    private final String meaning;

    Counter(String meaning) {
        this.meaning = meaning;
    }

    /** Whether it counts frames that never reached a QP's transport, or never left. */
    public boolean isDrop() {
        return compareTo(RX_NOT_ROCE) >= 0 && this != LINK_DOWNED;
    }

    public String label() {
        return label;
    }

    public String meaning() {
        return meaning;
    }
}
