package org.jroce.transport.rc;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Packet;
import org.jroce.transport.qp.Connection;
import org.jroce.transport.qp.QueuePair;
import org.jroce.transport.queue.Status;

/** Puts a requester's failure into words. "Status 12" alone has cost many people a day. */
final class Diagnosis {
    static final String REMOTE_ACCESS = "remote access error. The peer does not know the R_Key, its region is too"
            + " small for the message, or the region does not allow the operation.";
    static final String REMOTE_OPERATION = "remote operational error. The peer could not reach its own memory, most"
            + " likely through a bad key or address in its receive request.";

    private static final int PLAIN_ETHERNET_PATH_MTU = 1024;
    private static final Set<Counter> LOSSES = EnumSet.range(Counter.RX_NOT_ROCE, Counter.TX_REFUSED_DISCARDS);

    private Diagnosis() {}

    static String invalidRequest(Connection connection) {
        return "the peer called it an invalid request. Its path MTU may not be our " + connection.pathMtuBytes()
                + ", its receive buffer may be too small, an atomic may be misaligned,"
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

    static String retryExceeded(
            QueuePair qp, Connection connection, RequesterPolicy policy, int psn, Counter lastCause) {
        Counters own = qp.probe().counters();
        Counters device = qp.nic().counters();
        String losses = LOSSES.stream()
                .filter(counter -> device.get(counter) > 0)
                .map(counter -> device.get(counter) + " " + counter.label())
                .collect(Collectors.joining(", "));
        return String.format(
                Locale.ROOT,
                """
                retry exceeded. QP 0x%06x at %s did not acknowledge PSN %d in %d attempts.
                  Sent: %d request packets, %d of them resends; %d timeouts of %s.
                  Received: %d ACKs, %d READ or atomic responses, %d sequence NAKs, %d responses for other PSNs.
                  Dropped on this device: %s.
                  Likely cause: %s.""",
                connection.remoteQpn(),
                connection.route().remoteGid(),
                psn,
                policy.retries() + 1,
                own.get(Counter.TX_REQUEST_PACKETS),
                own.get(Counter.RETRANSMITTED_PACKETS),
                own.get(Counter.LOCAL_ACK_TIMEOUT_ERR),
                Units.formatTime(policy.timeoutNs()),
                own.get(Counter.RX_ACKS),
                own.get(Counter.RX_FETCH_RESPONSES),
                own.get(Counter.PACKET_SEQ_ERR),
                own.get(Counter.STALE_RESPONSE),
                losses.isEmpty() ? "nothing" : losses,
                likelyCause(qp, connection, device, lastCause));
    }

    private static String likelyCause(QueuePair qp, Connection connection, Counters device, Counter lastCause) {
        Counters own = qp.probe().counters();
        long packetBytes = Math.min(qp.sendQueue().oldest().lengthBytes(), connection.pathMtuBytes());
        String mtuAdvice = packetBytes <= PLAIN_ETHERNET_PATH_MTU
                ? ""
                : "; or a link on the way cannot carry a path MTU of " + connection.pathMtuBytes() + " (try 1024)";
        if (device.get(Counter.TX_LINK_DOWN_DISCARDS) + device.get(Counter.LINK_DOWNED) > 0) {
            return "the interface went down";
        }
        if (device.get(Counter.TX_OVERSIZE_DISCARDS) > 0) {
            return "the interface's MTU was lowered below what this connection needs";
        }
        if (device.get(Counter.TX_REFUSED_DISCARDS) > 0) {
            return "the interface refuses our frames: it has no carrier, or a filter drops them" + mtuAdvice;
        }
        if (lastCause != Counter.LOCAL_ACK_TIMEOUT_ERR) {
            return "later packets arrive, but this one never does: the loss is very heavy" + mtuAdvice;
        }
        if (own.get(Counter.RX_ACKS) + own.get(Counter.RX_FETCH_RESPONSES) > 0) {
            return "the peer answered and then fell silent. It has stopped, its QP has failed, the path is cut, or it"
                    + " is too slow for this ACK timeout";
        }
        if (own.get(Counter.STALE_RESPONSE) > 0) {
            return "the peer expects another starting PSN than the one we send";
        }
        if (own.get(Counter.RX_WRONG_ADDRESS) > 0) {
            return "the peer answers from another address, VLAN or RoCE version. Check its GID index";
        }
        if (device.get(Counter.RX_ICRC_ENCAPSULATED) > 0) {
            return "answers arrive with a bad ICRC, so something on the way rewrites them, as NAT does";
        }
        return "no ACK ever came. A firewall drops UDP 4791, the peer's QP is not ready or uses another GID, or an"
                + " RNIC behind our interface takes the frames for itself" + mtuAdvice;
    }
}
