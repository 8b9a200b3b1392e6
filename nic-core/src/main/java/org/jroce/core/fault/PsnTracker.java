package org.jroce.core.fault;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.agrona.collections.Long2LongHashMap;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;

/**
 * Finds each packet's connection and relative PSN, and counts how often that PSN has passed. A packet names only its
 * destination QP, so responses are matched to their requests by PSN.
 */
final class PsnTracker {
    static final int UNKNOWN = -1;
    static final PsnPosition UNTRACKED = new PsnPosition(UNKNOWN, UNKNOWN, UNKNOWN);

    private static final int MAX_STREAMS = 1 << 17;
    private static final int MAX_REMEMBERED_RESENDS = 1 << 12;

    private final Map<StreamKey, PsnStream> streams = new LinkedHashMap<>();
    private final Map<StreamKey, Integer> peerQpns = new HashMap<>();
    private int sentConnections;
    private int otherConnections;

    /**
     * Every field is {@link #UNKNOWN} for a CNP, a CM message, feedback or an offer of the extension.
     *
     * @param connection counted from 0, in the order of their first requests
     * @param psn counted from the connection's first PSN
     * @param round 1 the first time that this PSN passes, 2 the second, and so on
     */
    record PsnPosition(int connection, long psn, long round) {}

    private enum StreamType {
        REQUESTS,
        DATA_RESPONSES,
        ACKS,
        NAKS
    }

    private record StreamKey(Gid source, Gid destination, int qpn, StreamType type) {
        static StreamKey of(Packet packet, StreamType type) {
            return new StreamKey(
                    packet.source(), packet.destination(), packet.bth().destinationQp(), type);
        }
    }

    /** The packets of one type that go to one QP. */
    private static final class PsnStream {
        final int connection;
        final int firstPsn;
        final Long2LongHashMap rounds = new Long2LongHashMap(0);
        long highest = -1;

        /** The JETH's sequence number in the packet with the highest PSN, if that was sent under selective repeat. */
        int highestSequence;

        boolean isHighestSelective;

        PsnStream(int connection, int firstPsn) {
            this.connection = connection;
            this.firstPsn = firstPsn;
        }

        long relative(int psn) {
            return highest + Psn.distance(Psn.of(firstPsn + highest), psn);
        }

        PsnPosition track(Packet packet) {
            long relative = relative(packet.psn());
            boolean isHighest = relative > highest;
            // Under selective repeat a low PSN need not be a resend, and a high one may be. The JETH says which.
            int attempt = packet.isSelective() ? packet.jeth().attempt() : 0;
            long usualEarlierRounds = isHighest || wasOvertaken(packet) ? 0 : 1;
            if (isHighest) {
                highest = relative;
                isHighestSelective = packet.isSelective();
                highestSequence = isHighestSelective ? packet.jeth().sequence() : 0;
            }
            if (isHighest && attempt == 0) {
                return new PsnPosition(connection, relative, 1);
            }
            if (rounds.size() == MAX_REMEMBERED_RESENDS) {
                rounds.clear();
            }
            rounds.put(relative, Math.max(attempt, rounds.getOrDefault(relative, usualEarlierRounds)) + 1);
            return new PsnPosition(connection, relative, rounds.get(relative));
        }

        private boolean wasOvertaken(Packet packet) {
            return isHighestSelective && packet.isSelective() && packet.jeth().sequence() - highestSequence < 0;
        }
    }

    PsnPosition track(Packet packet, Hop hop) {
        StreamKey key = StreamKey.of(packet, typeOf(packet));
        if (packet.opcode().operation().isNotification()
                || ExtensionOffer.isOffer(packet)
                || PacketKinds.isManagement(packet)
                || (streams.size() == MAX_STREAMS && !streams.containsKey(key))) {
            return UNTRACKED;
        }
        PsnStream stream = streams.get(key);
        if (stream == null) {
            stream = key.type == StreamType.REQUESTS
                    ? new PsnStream(hop.in() == null ? sentConnections++ : otherConnections++, packet.psn())
                    : matchToRequests(key, packet.psn());
            streams.put(key, stream);
        }
        return stream.track(packet);
    }

    /** The QP that sent the packet, once a response has revealed that QP; otherwise {@link #UNKNOWN}. */
    int senderQpn(Packet packet) {
        return peerQpns.getOrDefault(StreamKey.of(packet, StreamType.REQUESTS), UNKNOWN);
    }

    /**
     * Starts a stream of responses. Unless the peer's QP is known, it belongs to the unmatched stream of requests in
     * the other direction whose first PSN is nearest to this PSN.
     */
    private PsnStream matchToRequests(StreamKey response, int psn) {
        StreamKey ownEnd = new StreamKey(response.source, response.destination, response.qpn, StreamType.REQUESTS);
        Integer known = peerQpns.get(ownEnd);
        Optional<Map.Entry<StreamKey, PsnStream>> requests = streams.entrySet().stream()
                .filter(each -> each.getKey().type == StreamType.REQUESTS
                        && each.getKey().source.equals(response.destination)
                        && each.getKey().destination.equals(response.source)
                        && (known == null ? !peerQpns.containsKey(each.getKey()) : known == each.getKey().qpn))
                .min(Comparator.comparingInt(each -> Math.abs(Psn.distance(each.getValue().firstPsn, psn))));
        requests.ifPresent(found -> {
            peerQpns.put(found.getKey(), response.qpn);
            peerQpns.put(ownEnd, found.getKey().qpn);
        });
        return requests.map(found -> new PsnStream(found.getValue().connection, found.getValue().firstPsn))
                .orElseGet(() -> new PsnStream(UNKNOWN, psn));
    }

    private static StreamType typeOf(Packet packet) {
        if (packet.opcode().operation() == Operation.ACK) {
            return PacketKinds.isNak(packet) ? StreamType.NAKS : StreamType.ACKS;
        }
        return packet.opcode().operation().isResponse() ? StreamType.DATA_RESPONSES : StreamType.REQUESTS;
    }
}
