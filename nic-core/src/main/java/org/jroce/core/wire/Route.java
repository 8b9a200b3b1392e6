package org.jroce.core.wire;

import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;

/**
 * How packets reach one peer: what verbs calls an address vector.
 *
 * @param nextHopMac the peer's MAC address, or that of the gateway in front of it
 */
public record Route(
        Framing framing,
        MacAddress localMac,
        MacAddress nextHopMac,
        Gid localGid,
        Gid remoteGid,
        int hopLimit,
        int flowLabel) {
    public static final int DEFAULT_HOP_LIMIT = 64;

    public static Route roceV2(MacAddress localMac, MacAddress nextHopMac, Gid localGid, Gid remoteGid) {
        return new Route(Framing.roceV2For(remoteGid), localMac, nextHopMac, localGid, remoteGid, DEFAULT_HOP_LIMIT, 0);
    }

    /** The same path, as the other end of a direct link sees it. */
    public Route reversed() {
        return new Route(framing, nextHopMac, localMac, remoteGid, localGid, hopLimit, flowLabel);
    }
}
