package org.jroce.core.fault;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.agrona.collections.Long2LongHashMap;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;

/**
 * Follows the PSNs that pass, to say where a packet stands. A packet names only the QP that it is for, so responses are
 * matched to their requests by their PSNs.
 */
final class Streams {
    static final int UNKNOWN = -1;

    private static final int MAX_STREAMS = 1 << 17;
    private static final int MAX_REMEMBERED_RESENDS = 1 << 12;

    private final Map<Key, Flow> flows = new LinkedHashMap<>();
    private final Map<Key, Integer> peerQpns = new HashMap<>();
    private int sentConnections;
    private int otherConnections;

    /**
     * Each is {@link #UNKNOWN} for a CNP or a CM message.
     *
     * @param connection counted from 0, in the order of their first requests
     * @param psn counted from the connection's first
     * @param round 1 the first time that this PSN passes, 2 the second, and so on
     */
    record Place(int connection, long psn, long round) {}

    private enum Kind {
        REQUESTS,
        DATA_RESPONSES,
        ACKS,
        NAKS
    }

    private record Key(Gid source, Gid destination, int qpn, Kind kind) {
        static Key of(Packet packet, Kind kind) {
            return new Key(packet.source(), packet.destination(), packet.bth().destinationQp(), kind);
        }
    }

    private static final class Flow {
        final int connection;
        final int firstPsn;
        final Long2LongHashMap rounds = new Long2LongHashMap(0);
        long highest = -1;

        Flow(int connection, int firstPsn) {
            this.connection = connection;
            this.firstPsn = firstPsn;
        }

        long relative(int psn) {
            return highest + Psn.distance(Psn.of(firstPsn + highest), psn);
        }

        Place place(int psn) {
            long relative = relative(psn);
            if (relative > highest) {
                highest = relative;
                return new Place(connection, relative, 1);
            }
            if (rounds.size() == MAX_REMEMBERED_RESENDS) {
                rounds.clear();
            }
            rounds.put(relative, rounds.getOrDefault(relative, 1) + 1);
            return new Place(connection, relative, rounds.get(relative));
        }
    }

    Place place(Packet packet, Hop hop) {
        Key key = Key.of(packet, kindOf(packet));
        if (packet.opcode() == Opcode.CNP
                || PacketKinds.isManagement(packet)
                || (flows.size() == MAX_STREAMS && !flows.containsKey(key))) {
            return new Place(UNKNOWN, UNKNOWN, UNKNOWN);
        }
        Flow flow = flows.get(key);
        if (flow == null) {
            flow = key.kind == Kind.REQUESTS
                    ? new Flow(hop.in() == null ? sentConnections++ : otherConnections++, packet.psn())
                    : answering(key, packet.psn());
            flows.put(key, flow);
        }
        return flow.place(packet.psn());
    }

    /** The QP that sent it, once a response has shown that; otherwise {@link #UNKNOWN}. */
    int senderQpn(Packet packet) {
        return peerQpns.getOrDefault(Key.of(packet, Kind.REQUESTS), UNKNOWN);
    }

    /** Of the requests that went the other way, those that are not taken and began nearest before this PSN. */
    private Flow answering(Key response, int psn) {
        Key ownEnd = new Key(response.source, response.destination, response.qpn, Kind.REQUESTS);
        Integer known = peerQpns.get(ownEnd);
        Optional<Map.Entry<Key, Flow>> requests = flows.entrySet().stream()
                .filter(each -> each.getKey().kind == Kind.REQUESTS
                        && each.getKey().source.equals(response.destination)
                        && each.getKey().destination.equals(response.source)
                        && (known == null ? !peerQpns.containsKey(each.getKey()) : known == each.getKey().qpn))
                .min(Comparator.comparingInt(each -> Math.abs(Psn.distance(each.getValue().firstPsn, psn))));
        requests.ifPresent(found -> {
            peerQpns.put(found.getKey(), response.qpn);
            peerQpns.put(ownEnd, found.getKey().qpn);
        });
        return requests.map(found -> new Flow(found.getValue().connection, found.getValue().firstPsn))
                .orElseGet(() -> new Flow(UNKNOWN, psn));
    }

    private static Kind kindOf(Packet packet) {
        if (packet.opcode().operation() == Operation.ACK) {
            return PacketKinds.isNak(packet) ? Kind.NAKS : Kind.ACKS;
        }
        return packet.opcode().operation().isResponse() ? Kind.DATA_RESPONSES : Kind.REQUESTS;
    }
}
