package org.jroce.verbs.internal.device;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.transport.cm.CmHost;
import org.jroce.transport.engine.QpnRange;
import org.jroce.verbs.internal.core.CmPortClaims;

/** Tells the connection manager about its port, and keeps the claims on RDMA CM ports that the device holds. */
public final class CmPortTable implements CmHost, CmPortClaims {
    private final Port port;
    private final QpnRange qpns;
    private final int pathMtuBytes;
    private final Map<Long, Hold> holds = new HashMap<>();

    private record Hold(AutoCloseable claim, int users) {}

    public CmPortTable(Port port, QpnRange qpns, int pathMtuBytes) {
        this.port = port;
        this.qpns = qpns;
        this.pathMtuBytes = pathMtuBytes;
    }

    @Override
    public synchronized boolean hold(long serviceId) {
        Hold before = holds.get(serviceId);
        Optional<AutoCloseable> claim = before == null ? port.claimService(serviceId) : Optional.of(before.claim);
        claim.ifPresent(taken -> holds.put(serviceId, new Hold(taken, before == null ? 1 : before.users + 1)));
        return claim.isPresent();
    }

    @Override
    public synchronized void release(long serviceId) {
        Hold before = requireNonNull(holds.remove(serviceId));
        if (before.users == 1) {
            CloseHelper.close(before.claim);
        } else {
            holds.put(serviceId, new Hold(before.claim, before.users - 1));
        }
    }

    @Override
    public boolean hasAddress(Gid address) {
        return port.gids().contains(address);
    }

    @Override
    public Route routeBack(Packet packet) {
        return port.routeBack(packet);
    }

    @Override
    public Route follow(Route back) {
        return port.follow(back);
    }

    @Override
    public int pathMtuBytes() {
        return pathMtuBytes;
    }

    @Override
    public synchronized boolean isServedElsewhere(long serviceId) {
        return !holds.containsKey(serviceId) && port.isServiceClaimed(serviceId);
    }

    @Override
    public boolean isQpElsewhere(int qpn) {
        return (qpn < qpns.first() || qpn >= qpns.first() + qpns.count()) && port.isQpnClaimed(qpn);
    }
}
