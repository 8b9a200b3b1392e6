package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.TimeUnit;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jroce.linux.sys.Errno;
import org.jroce.verbs.internal.core.QpAttributes;

/** An {@code ibv_ah_attr}. */
record AddressAttributes(
        Gid remote,
        int flowLabel,
        int gidIndex,
        int hopLimit,
        int trafficClass,
        int serviceLevel,
        boolean isGlobal,
        int port) {
    static final AddressAttributes NONE = new AddressAttributes(new Gid(0, 0), 0, 0, 0, 0, 0, false, 0);

    private static final int FLOW_LABEL_MASK = 0xF_FFFF;

    AddressAttributes {
        flowLabel &= FLOW_LABEL_MASK;
        ErrnoException.upTo("hop_limit", hopLimit, 255);
        ErrnoException.upTo("traffic_class", trafficClass, 255);
    }

    static AddressAttributes of(Route route, int trafficClass, SharedDevice device) {
        return new AddressAttributes(
                route.remoteGid(),
                route.flowLabel(),
                device.gids.indexOf(route.localGid()),
                route.hopLimit(),
                trafficClass,
                route.vlan() == null ? 0 : route.vlan().priority(),
                true,
                QpAttributes.PORT_NUMBER);
    }

    /**
     * Finds the route. As on Linux, the hop limit is the route's and not the program's. Until ARP is answered this
     * fails with EINPROGRESS and the library asks again, so that the program's other calls are not held up.
     *
     * @param waitedMs for how long the library has been asking
     */
    Route resolve(SharedDevice device, long waitedMs) {
        ErrnoException.check(
                isGlobal,
                "RoCE has no LIDs, so an address needs is_global and a GID. The ibv_*_pingpong programs take -g 0");
        ErrnoException.check(
                port == QpAttributes.PORT_NUMBER, "the device has only port 1, and ah_attr.port_num is " + port);
        Route route = device.findRoute(device.gids.require(gidIndex), remote, TimeUnit.MILLISECONDS.toNanos(waitedMs));
        ErrnoException.check(route != null, Errno.EINPROGRESS, "the next hop has yet to answer ARP");
        int priority = serviceLevel == 0
                ? device.priorityOf(trafficClass)
                : Math.floorMod(serviceLevel, TrafficClass.PRIORITIES);
        return requireNonNull(route).withFlowLabel(flowLabel).withVlanPriority(priority);
    }
}
