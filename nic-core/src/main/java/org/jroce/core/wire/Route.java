package org.jroce.core.wire;

import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jspecify.annotations.Nullable;

/**
 * How packets reach one peer: what verbs calls an address vector.
 *
 * @param nextHopMac the peer's MAC address, or that of the gateway in front of it
 * @param vlan null to send no tag
 */
public record Route(
        Framing framing,
        MacAddress localMac,
        MacAddress nextHopMac,
        Gid localGid,
        Gid remoteGid,
        int hopLimit,
        int flowLabel,
        @Nullable Vlan vlan) {
    public static final int DEFAULT_HOP_LIMIT = 64;

    public static Route roceV2(MacAddress localMac, MacAddress nextHopMac, Gid localGid, Gid remoteGid) {
        return new Route(
                Framing.roceV2For(remoteGid), localMac, nextHopMac, localGid, remoteGid, DEFAULT_HOP_LIMIT, 0, null);
    }

    /** The same path, as the other end of a direct link sees it. */
    public Route reversed() {
        return new Route(framing, nextHopMac, localMac, remoteGid, localGid, hopLimit, flowLabel, vlan);
    }

    /** The same two ends, with other headers. */
    public Route framedAs(Framing framing, int hopLimit, @Nullable Vlan vlan) {
        return new Route(framing, localMac, nextHopMac, localGid, remoteGid, hopLimit, flowLabel, vlan);
    }

    int vlanId() {
        return vlan == null ? 0 : vlan.id();
    }
}
