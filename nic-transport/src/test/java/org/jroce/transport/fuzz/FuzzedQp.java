package org.jroce.transport.fuzz;

import java.util.Arrays;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Vlan;

/** The QPs under test. Between them they have every service and framing. */
enum FuzzedQp {
    RC_IPV4(Service.RC, Framing.ROCE_V2_IPV4, null, 1),
    RC_IPV6_SHARED(Service.RC, Framing.ROCE_V2_IPV6, null, 1),
    RC_V1_VLAN(Service.RC, Framing.ROCE_V1, new Vlan(7, 5), 1),
    /** It grants its peer nothing, though its domain's region would. */
    RC_NO_RIGHTS(Service.RC, Framing.ROCE_V2_IPV4, null, 2),
    UC_IPV4_VLAN(Service.UC, Framing.ROCE_V2_IPV4, new Vlan(9, 3), 1),
    UC_IPV6_SHARED(Service.UC, Framing.ROCE_V2_IPV6, null, 1),
    UD_IPV4(Service.UD, Framing.ROCE_V2_IPV4, null, 1),
    UD_V1_SHARED(Service.UD, Framing.ROCE_V1, null, 1),
    /** No input reaches it. It shares the engine, and a send window, with those that are attacked. */
    BYSTANDER(Service.RC, Framing.ROCE_V2_IPV4, null, 3);

    static final FuzzedQp[] EXPOSED = Arrays.copyOf(values(), BYSTANDER.ordinal());

    final Service service;
    final Route route;
    final int domain;

    FuzzedQp(Service service, Framing framing, Vlan vlan, int domain) {
        this.service = service;
        this.domain = domain;
        this.route = Route.roceV2(new MacAddress(1), new MacAddress(2), gid(framing, 1), gid(framing, 2))
                .framedAs(framing, Route.DEFAULT_HOP_LIMIT, vlan);
    }

    boolean sharesReceives() {
        return this == RC_IPV6_SHARED || this == UC_IPV6_SHARED || this == UD_V1_SHARED;
    }

    int rights() {
        return this == RC_NO_RIGHTS ? 0 : -1;
    }

    private static Gid gid(Framing framing, int host) {
        return framing == Framing.ROCE_V2_IPV4 ? Gid.ofIpv4(0xC612_0000 + host) : new Gid(0xFD00L << 48, host);
    }
}
