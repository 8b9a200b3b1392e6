package org.jroce.transport.rc;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jspecify.annotations.Nullable;

/** Puts a requester's failure into words. The completion status alone does not name the cause. */
final class Diagnosis {
    static final String REMOTE_ACCESS = "remote access error. The peer does not know the R_Key, its region is too"
            + " small for the message, or the region does not allow the operation.";
    static final String REMOTE_OPERATION = "remote operational error. The peer could not reach its own memory, most"
            + " likely through a bad key or address in its receive request.";

    private static final int PLAIN_ETHERNET_PATH_MTU = 1024;

    private final QpContext qp;
    private final QpConnection connection;
    private final RequesterPolicy policy;
    private final Evidence evidence;
    private final Counters device;

    Diagnosis(QpContext qp, QpConnection connection, RequesterPolicy policy, Evidence evidence) {
        this.qp = qp;
        this.connection = connection;
        this.policy = policy;
        this.evidence = evidence;
        this.device = evidence.deviceSinceFirstRetry();
    }

    static String invalidRequest(QpConnection connection) {
        return "the peer called it an invalid request. Its path MTU may not be our " + connection.pathMtuBytes()
                + ", its receive buffer may be too small, an atomic may be misaligned,"
                + " a key to invalidate or an SRQ number may be unknown,"
                + " or its QP may not allow the operation or so many READs at once.";
    }

    static String rnrRetryExceeded(RequesterPolicy policy) {
        return "RNR retry exceeded. The peer had no receive request posted in " + (policy.rnrRetries() + 1)
                + " attempts.";
    }

    static String unusableResponse(Status status, Packet response) {
        String problem = switch (status) {
            case LOCAL_LENGTH_ERROR -> "the response has the wrong length; both ends must use the same path MTU";
            case LOCAL_PROTECTION_ERROR -> "its buffers' region was closed before the response came";
            default -> "the response is of the wrong kind";
        };
        return problem + " (" + response + ").";
    }

    String retryExceeded(int psn, Counter lastCause) {
        Counters own = qp.probe().counters();
        String cause = likelyCause(lastCause);
        if (qp.sendQueue().oldest().verb() == Verb.FLUSH) {
            cause += ". Soft-RoCE in Linux 6.12 drops every FLUSH of another stack, because it miscomputes that ICRC";
        }
        return String.format(
                Locale.ROOT,
                """
                retry exceeded. QP 0x%06x at %s did not acknowledge PSN %d in %d attempts.
                Sent: %d request packets, %d of them resends; %d timeouts of %s.
                Received: %d ACKs, %d READ or atomic responses, %d sequence NAKs, %d responses for other PSNs.
                Dropped for this QP while it waited: %s.%s
                %s.""",
                connection.remoteQpn(),
                connection.route().remoteGid(),
                psn,
                policy.retries() + 1,
                own.get(Counter.TX_REQUEST_PACKETS),
                own.get(Counter.RETRANSMITTED_PACKETS),
                own.get(Counter.LOCAL_ACK_TIMEOUT_ERR) + own.get(Counter.PORT_HELD_TIMEOUT_ERR),
                Units.formatTime(policy.timeoutNs()),
                own.get(Counter.RX_ACKS),
                own.get(Counter.RX_FETCH_RESPONSES),
                own.get(Counter.PACKET_SEQ_ERR),
                own.get(Counter.STALE_RESPONSE),
                evidence.ownDrops().describeDrops(),
                policy.retries() == 0
                        ? ""
                        : " On the whole device since the first resend: " + device.describeDrops() + ".",
                cause == null ? "The cause is not known: " + whatIsKnown() : "Likely cause: " + cause);
    }

    private @Nullable String likelyCause(Counter lastCause) {
        if (lastCause == Counter.PORT_HELD_TIMEOUT_ERR) {
            return qp.nic().scheduler().isPaused(requireNonNull(qp.peer()).priority())
                    ? "PFC has kept this QP's priority paused"
                    : "the port holds our frames and sends none: it is paused, or its queue is stuck";
        }
        if (evidence.packets() > 0 && recurs(evidence.ownDrops(), Counter.RX_ICRC_ENCAPSULATED)) {
            return "some of the peer's packets keep arriving with a bad ICRC. It computes that wrongly for those, or"
                    + " something on the way damages them";
        }
        if (lastCause != Counter.LOCAL_ACK_TIMEOUT_ERR) {
            return "later packets arrive, but this one never does: the loss is very heavy" + mtuAdvice();
        }
        String ofInterface = connection.route().isLoopback() ? null : interfaceFault();
        if (ofInterface != null) {
            return ofInterface;
        }
        if (evidence.ownDrops().get(Counter.STALE_RESPONSE) > 0 && !evidence.wasEverAcknowledged()) {
            return "the peer expects another starting PSN than the one we send";
        }
        return evidence.packets() == 0 ? entryFault() : null;
    }

    private @Nullable String interfaceFault() {
        if (!qp.nic().isPortUp() || recurs(device, Counter.TX_LINK_DOWN_DISCARDS)) {
            return "the interface went down";
        }
        // These are the whole device's counters, and a packet that every link carries was not among those too large.
        if (recurs(device, Counter.TX_OVERSIZE_DISCARDS) && packetBytes() > PathMtu.MIN_BYTES) {
            return "the interface's MTU is too small for this connection's path MTU";
        }
        return recurs(device, Counter.TX_REFUSED_DISCARDS) ? "the interface refuses our frames" + mtuAdvice() : null;
    }

    private @Nullable String entryFault() {
        if (explainsSilence(Counter.RX_WRONG_ADDRESS)) {
            return "the peer answers from another address, VLAN or RoCE version. Check its GID index";
        }
        if (explainsSilence(Counter.RX_ICRC_ENCAPSULATED)) {
            return "the peer's packets arrive with a bad ICRC. It computes that wrongly, or something on the way"
                    + " rewrites them, as NAT does";
        }
        if (explainsSilence(Counter.RX_BAD_PKEY)) {
            return "the peer's packets have another P_Key than the default one, 0xffff";
        }
        return explainsSilence(Counter.RX_WRONG_SERVICE) ? "the peer's QP is not an RC one" : null;
    }

    /** One bad packet does not explain the failure if the peer has sent good packets before. */
    private boolean explainsSilence(Counter drop) {
        return evidence.wasEverAcknowledged()
                ? recurs(evidence.ownDrops(), drop)
                : evidence.ownDrops().get(drop) > 0;
    }

    /** Whether it happened often enough to have spoilt most of the attempts. */
    private boolean recurs(Counters counters, Counter counter) {
        return counters.get(counter) > policy.retries() / 2;
    }

    private String whatIsKnown() {
        if (evidence.lastNak() != Evidence.NO_NAK) {
            boolean wasLost = evidence.lastNak() == Syndrome.NAK_SEQUENCE_ERROR;
            return wasLost
                    ? "a NAK showed that a later packet reached the peer without this one, and no resend was answered"
                            + mtuAdvice()
                    : "the peer sent an RNR NAK, and then fell silent";
        }
        if (evidence.wasEverAcknowledged()) {
            return "the peer answered and then " + (evidence.packets() == 0 ? "fell silent" : "stopped acknowledging")
                    + ". Check that it runs, that its QP has not failed,"
                    + " that the path is whole, and that it is quick enough for this ACK timeout" + mtuAdvice();
        }
        if (evidence.packets() > 0) {
            return "no ACK ever came, although other packets of the peer did. Look at what the peer dropped"
                    + mtuAdvice();
        }
        return "no ACK ever came, nor any other packet. Look at what the peer dropped. If nothing reached it, check for"
                + " a firewall on UDP 4791, the peer's QP state and GID, and an RNIC behind our interface"
                + mtuAdvice();
    }

    private long packetBytes() {
        return Math.min(qp.sendQueue().oldest().lengthBytes(), connection.pathMtuBytes());
    }

    private String mtuAdvice() {
        return packetBytes() <= PLAIN_ETHERNET_PATH_MTU
                ? ""
                : ". It may be that a link on the way cannot carry a path MTU of " + connection.pathMtuBytes()
                        + " (try 1024)";
    }
}
