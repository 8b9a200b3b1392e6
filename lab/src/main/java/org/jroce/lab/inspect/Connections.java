package org.jroce.lab.inspect;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Service;
import org.jspecify.annotations.Nullable;

/** Finds a packet's connection. A packet names only the QP that it is for, so responses are matched by their PSNs. */
final class Connections {
    static final int MAX_CONNECTIONS = 20_000;

    /** Further than this from a connection's PSNs, a packet is another's. */
    private static final long NEAR = 1 << 14;

    private final Incidents incidents;
    private final List<Connection> all = new ArrayList<>();
    private final Map<Key, Way> ways = new HashMap<>();
    private final Map<Key, Integer> announcedPeers = new HashMap<>();
    private final Map<List<Gid>, Set<Connection>> halvesByHosts = new HashMap<>();

    private record Key(Gid source, Gid destination, int qp, boolean isResponse) {}

    /** One direction of a connection, and where it was first seen. */
    record Way(Connection connection, long vantage) {}

    Connections(Incidents incidents) {
        this.incidents = incidents;
    }

    List<Connection> all() {
        return all;
    }

    /** Null if there are too many. */
    @Nullable
    Way of(Packet packet, long vantage) {
        Key key = new Key(
                packet.source(),
                packet.destination(),
                packet.bth().destinationQp(),
                packet.opcode().operation().isResponse());
        Way way = ways.get(key);
        if (way == null && all.size() < MAX_CONNECTIONS) {
            way = new Way(join(key, packet), vantage);
            ways.put(key, way);
        }
        return way;
    }

    private Connection join(Key key, Packet packet) {
        Gid requester = key.isResponse ? key.destination : key.source;
        Gid responder = key.isResponse ? key.source : key.destination;
        Set<Connection> halves =
                halvesByHosts.computeIfAbsent(List.of(requester, responder), hosts -> new LinkedHashSet<>());
        Integer peer = announcedPeers.get(new Key(key.source, key.destination, key.qp, false));
        Connection connection = halves.stream()
                .filter(half -> packet.opcode().service() == Service.RC && half.service == Service.RC)
                .filter(half -> (key.isResponse ? half.requesterQp : half.responderQp) == Connection.UNKNOWN_QP)
                .filter(half -> peer == null
                        ? half.distanceTo(packet.psn()) <= NEAR
                        : peer == Math.max(half.requesterQp, half.responderQp))
                .min(Comparator.comparingLong(half -> half.distanceTo(packet.psn())))
                .orElse(null);
        if (connection == null) {
            connection = new Connection(all.size(), requester, responder, packet, incidents);
            all.add(connection);
            halves.add(connection);
        } else {
            halves.remove(connection);
        }
        if (key.isResponse) {
            connection.requesterQp = key.qp;
        } else {
            connection.responderQp = key.qp;
        }
        return connection;
    }

    /** RDMA CM has connected these two, so whatever their numbers stood for before has ended. */
    void onConnected(Gid one, int oneQp, Gid other, int otherQp) {
        if (announcedPeers.size() < 2 * MAX_CONNECTIONS) {
            announce(one, other, otherQp, oneQp);
            announce(other, one, oneQp, otherQp);
        }
    }

    private void announce(Gid source, Gid destination, int qp, int sourceQp) {
        announcedPeers.put(new Key(source, destination, qp, false), sourceQp);
        ways.remove(new Key(source, destination, qp, false));
        ways.remove(new Key(source, destination, qp, true));
    }

    /** A CNP is for the QP that sent the data: a requester, or the responder of a READ. */
    @Nullable
    Way slowedBy(Packet cnp) {
        int qp = cnp.bth().destinationQp();
        Way asRequester = ways.get(new Key(cnp.source(), cnp.destination(), qp, true));
        return asRequester != null ? asRequester : ways.get(new Key(cnp.source(), cnp.destination(), qp, false));
    }
}
