package org.jroce.verbs.internal.service;

import org.jroce.core.address.Gid;
import org.jroce.core.wire.Route;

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

    static AddressAttributes read(Message from) {
        return new AddressAttributes(
                from.nextGid(),
                from.nextInt() & FLOW_LABEL_MASK,
                from.nextInt(),
                from.nextUpTo("hop_limit", 255),
                from.nextUpTo("traffic_class", 255),
                from.nextInt(),
                from.nextBoolean(),
                from.nextInt());
    }

    static AddressAttributes of(Route route, int trafficClass, Adapter adapter) {
        return new AddressAttributes(
                route.remoteGid(),
                route.flowLabel(),
                adapter.indexOf(route.localGid()),
                route.hopLimit(),
                trafficClass,
                0,
                true,
                Adapter.PORT_NUMBER);
    }

    void write(Message to) {
        to.put(remote).put(flowLabel, gidIndex, hopLimit, trafficClass, serviceLevel, isGlobal ? 1 : 0, port);
    }

    /** May wait for ARP. */
    Route resolve(Adapter adapter) {
        Refusal.check(
                isGlobal,
                "RoCE has no LIDs, so an address needs is_global and a GID. The ibv_*_pingpong programs take -g 0");
        Refusal.check(port == Adapter.PORT_NUMBER, "the device has only port 1, and ah_attr.port_num is " + port);
        Route route = adapter.route(adapter.gid(gidIndex), remote).withFlowLabel(flowLabel);
        return route.framedAs(route.framing(), hopLimit == 0 ? Route.DEFAULT_HOP_LIMIT : hopLimit, null);
    }
}
