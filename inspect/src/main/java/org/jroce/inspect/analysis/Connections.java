package org.jroce.inspect.analysis;

import static org.jroce.inspect.analysis.ObservedConnection.UNKNOWN_QP;
import static org.jroce.inspect.capture.CaptureRecord.NO_TUNNEL_ID;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/** Finds a packet's connection. A packet names only the QP that it is for, so responses are matched by their PSNs. */
final class Connections {
    static final int MAX_CONNECTIONS = 20_000;

    private final Incidents incidents;
    private final List<ObservedConnection> all = new ArrayList<>();
    private final QpMap<OneWay> ways = new QpMap<>();
    private final QpMap<RemoteQp> announcedPeers = new QpMap<>();

    /** Directions that have had no packet yet, but whose QP is known from RDMA CM or from a DETH. */
    private final QpMap<ObservedConnection> awaited = new QpMap<>();

    private final Map<QpKey, UnpairedConnections> unpairedByHosts = new LinkedHashMap<>();

    /**
     * One direction of a connection.
     *
     * @param capturePoint where it was first seen
     * @param unpaired where the connection is kept until it has both directions
     */
    record OneWay(ObservedConnection connection, long capturePoint, UnpairedConnections unpaired) {}

    /** @param tunnelId that of the packets to this QP, which need not be that of the packets from it */
    record RemoteQp(int qp, long tunnelId) {}

    Connections(Incidents incidents) {
        this.incidents = incidents;
    }

    List<ObservedConnection> all() {
        return all;
    }

    /** Returns null if the packet would start a connection beyond {@link #MAX_CONNECTIONS}. */
    @Nullable
    OneWay of(CaptureRecord record, Packet packet) {
        QpKey key = QpKey.of(packet);
        OneWay known = ways.get(key, record.tunnelId());
        OneWay way = known != null ? known : addWay(key, record, packet);
        if (way != null && !way.connection.isPaired()) {
            way.unpaired.onPacket(way.connection);
        }
        return way;
    }

    private @Nullable OneWay addWay(QpKey key, CaptureRecord record, Packet packet) {
        long tunnelId = record.tunnelId();
        RemoteQp peer = packet.opcode().has(Extension.DETH)
                ? new RemoteQp(packet.deth().sourceQp(), tunnelId)
                : announcedPeers.get(key.ofRequests(), tunnelId);
        UnpairedConnections unpaired = unpairedByHosts.get(key.opposite(UNKNOWN_QP));
        ObservedConnection connection = null;
        if (unpaired != null && packet.opcode().service().isReliable()) {
            connection = peer == null ? unpaired.nearest(packet.psn(), tunnelId) : takeAwaited(key, tunnelId);
        }
        if (unpaired != null && connection != null) {
            unpaired.remove(connection);
        } else if (all.size() < MAX_CONNECTIONS) {
            connection = new ObservedConnection(all.size(), key, tunnelId, packet, incidents);
            all.add(connection);
            unpaired = unpairedByHosts.computeIfAbsent(key.ofHosts(), hosts -> new UnpairedConnections());
            unpaired.add(connection);
            if (peer != null) {
                // A packet outside its tunnel may belong to any tenant, and so may its answer.
                awaited.put(key.opposite(peer.qp), tunnelId == NO_TUNNEL_ID ? tunnelId : peer.tunnelId, connection);
            }
        } else {
            return null;
        }
        if (key.isResponse()) {
            connection.requesterQp = key.qp();
        } else {
            connection.responderQp = key.qp();
        }
        OneWay way = new OneWay(connection, record.capturePoint(), unpaired);
        ways.put(key, tunnelId, way);
        return way;
    }

    private @Nullable ObservedConnection takeAwaited(QpKey key, long tunnelId) {
        ObservedConnection connection = awaited.remove(key, tunnelId);
        return connection != null && connection.service.isReliable() && !connection.isPaired() ? connection : null;
    }

    /** RDMA CM has just connected this QP, so any earlier connection with the same QP number has ended. */
    void onConnected(QpKey key, long tunnelId, RemoteQp source) {
        announcedPeers.remove(key.ofRequests(), tunnelId);
        if (announcedPeers.size() < 2 * MAX_CONNECTIONS) {
            announcedPeers.put(key.ofRequests(), tunnelId, source);
        }
        for (QpKey each : List.of(key.ofRequests(), key.ofResponses())) {
            ways.remove(each, tunnelId);
            awaited.remove(each, tunnelId);
        }
    }

    /** The connection that such packets are known to belong to. */
    @Nullable
    ObservedConnection at(QpKey key, long tunnelId) {
        OneWay way = ways.get(key, tunnelId);
        return way != null ? way.connection : awaited.get(key, tunnelId);
    }

    /** The connections of these two hosts that have had nothing in this direction. */
    Set<ObservedConnection> lacking(QpKey key) {
        UnpairedConnections unpaired = unpairedByHosts.get(key.opposite(UNKNOWN_QP));
        return unpaired == null ? Set.of() : unpaired.all();
    }

    /** Judges what could be judged only at the end of the capture. */
    void finish() {
        all.forEach(ObservedConnection::finish);
        PsnMismatches mismatches = new PsnMismatches();
        all.stream().filter(ObservedConnection::isPaired).forEach(each -> mismatches.examine(each, each));
        unpairedByHosts.forEach((hosts, unpaired) -> {
            if (hosts.isResponse()) {
                mismatches.examineUnpaired(lacking(hosts), unpaired.all());
            }
        });
        mismatches.reportTo(incidents);
    }

    /** The work that pairing has taken. */
    long visits() {
        return unpairedByHosts.values().stream()
                .mapToLong(UnpairedConnections::visits)
                .sum();
    }
}
