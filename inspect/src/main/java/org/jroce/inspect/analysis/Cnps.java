package org.jroce.inspect.analysis;

import static java.util.stream.Collectors.groupingBy;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/**
 * Counts each CNP at the connection that it slows. A CNP names the QP that sent the data, and a requester's number may
 * not show until its first ACK, so earlier CNPs are held until then.
 */
final class Cnps {
    private final Connections connections;
    private final QpMap<Target> targets = new QpMap<>();
    private final Set<Target> holding = new LinkedHashSet<>();

    /** A QP that has been sent CNPs. */
    static final class Target {
        /** Where they were first seen. */
        final long capturePoint;

        private final QpKey key;
        private final long tunnelId;
        private CnpTally held = new CnpTally();

        /** The connection that its held CNPs have gone to. */
        private @Nullable ObservedConnection releasedTo;

        private Target(QpKey key, CaptureRecord record) {
            this.key = key;
            this.tunnelId = record.tunnelId();
            this.capturePoint = record.capturePoint();
        }
    }

    Cnps(Connections connections) {
        this.connections = connections;
    }

    Target targetOf(CaptureRecord record, Packet cnp) {
        QpKey key = QpKey.of(cnp).ofRequests();
        Target target = targets.get(key, record.tunnelId());
        if (target == null) {
            target = new Target(key, record);
            if (hasRoom()) {
                targets.put(key, record.tunnelId(), target);
            }
        }
        return target;
    }

    /** Returns its connection, or null if that is not yet known. */
    @Nullable
    ObservedConnection count(Target target, long timeNs) {
        ObservedConnection connection = slowed(target.key, target.tunnelId);
        if (connection != null) {
            release(target, connection);
            connection.cnps.add(timeNs);
        } else if (target.equals(targets.get(target.key, target.tunnelId))) {
            target.held.add(timeNs);
            holding.add(target);
        }
        return connection;
    }

    /** The connection of a CNP for which {@link #count} knew none, as far as the capture suggests it by now. */
    @Nullable
    ObservedConnection ownerOfHeld(Target target) {
        ObservedConnection known = target.releasedTo != null ? target.releasedTo : slowed(target.key, target.tunnelId);
        return known != null ? known : guess(target, 1);
    }

    /** The QP number is about to be reused, so the CNPs that are held for it go to the old connection. */
    void onReconnecting(QpKey key, long tunnelId) {
        Target target = targets.remove(key.ofRequests(), tunnelId);
        if (target != null) {
            release(target, slowed(target.key, target.tunnelId));
        }
    }

    /** Assigns the held CNPs. If two hosts have one unknown QP and one unanswered connection, these belong together. */
    void finish() {
        for (Target target : List.copyOf(holding)) {
            ObservedConnection connection = slowed(target.key, target.tunnelId);
            if (connection != null) {
                release(target, connection);
            }
        }
        List.copyOf(holding).stream()
                .collect(groupingBy(target -> target.key.ofHosts()))
                .values()
                .forEach(ofTwoHosts -> ofTwoHosts.forEach(target -> release(target, guess(target, ofTwoHosts.size()))));
    }

    private @Nullable ObservedConnection guess(Target target, int rivals) {
        Set<ObservedConnection> unanswered = connections.lacking(target.key.ofResponses());
        if (rivals == 1 && unanswered.size() == 1) {
            return unanswered.iterator().next();
        }
        // NVGRE's key holds a flow ID, which for a CNP may differ from that of the responses.
        ObservedConnection asRequester = connections.at(target.key.ofResponses(), CaptureRecord.NO_TUNNEL_ID);
        return asRequester != null ? asRequester : connections.at(target.key, CaptureRecord.NO_TUNNEL_ID);
    }

    /** The QP may be the requester of one connection and the responder of another. It sends data as either. */
    private @Nullable ObservedConnection slowed(QpKey key, long tunnelId) {
        ObservedConnection asRequester = connections.at(key.ofResponses(), tunnelId);
        ObservedConnection asResponder = connections.at(key, tunnelId);
        if (asResponder != null && asResponder.hasReads() && (asRequester == null || asRequester.hasOnlyReads())) {
            return asResponder;
        }
        if (asRequester != null) {
            return asRequester;
        }
        return connections.lacking(key.ofResponses()).isEmpty() ? asResponder : null;
    }

    private void release(Target target, @Nullable ObservedConnection connection) {
        if (holding.remove(target) && connection != null) {
            connection.cnps.addAll(target.held);
            target.held = new CnpTally();
            target.releasedTo = connection;
        }
    }

    private boolean hasRoom() {
        return targets.size() < 2 * Connections.MAX_CONNECTIONS;
    }
}
