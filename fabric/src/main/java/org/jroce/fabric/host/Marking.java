package org.jroce.fabric.host;

import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Vlan;
import org.jspecify.annotations.Nullable;

/**
 * The headers by which switches choose a flow's queue and its path.
 *
 * @param vlan null for no tag
 * @param udpSourcePort 0 for the one that follows from the QP numbers
 */
public record Marking(int dscp, @Nullable Vlan vlan, int udpSourcePort) {
    /** At a NIC with this map. */
    public int priority(DscpMap map) {
        return vlan == null ? map.priorityOf(dscp) : vlan.priority();
    }

    int trafficClass() {
        return TrafficClass.of(dscp, TrafficClass.NOT_ECT);
    }

    Route applyTo(Route route) {
        return route.onVlan(vlan).fromUdpPort(udpSourcePort);
    }
}
