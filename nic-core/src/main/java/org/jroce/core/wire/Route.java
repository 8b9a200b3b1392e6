package org.jroce.core.wire;

import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jspecify.annotations.Nullable;

/**
 * How packets reach one peer: what verbs calls an address vector.
 *
 * @param nextHopMac the peer's MAC address, or that of the gateway in front of it
 * @param chosenUdpPort the UDP source port, or 0 to have one worked out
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
        int chosenUdpPort,
        @Nullable Vlan vlan) {
    public static final int DEFAULT_HOP_LIMIT = 64;

    public static Route roceV2(MacAddress localMac, MacAddress nextHopMac, Gid localGid, Gid remoteGid) {
        return new Route(
                Framing.roceV2For(remoteGid), localMac, nextHopMac, localGid, remoteGid, DEFAULT_HOP_LIMIT, 0, 0, null);
    }

    /** The same path, as the other end of a direct link sees it. */
    public Route reversed() {
        return new Route(framing, nextHopMac, localMac, remoteGid, localGid, hopLimit, flowLabel, 0, vlan);
    }

    /** The same two ends, with other headers. */
    public Route framedAs(Framing framing, int hopLimit, @Nullable Vlan vlan) {
        return new Route(framing, localMac, nextHopMac, localGid, remoteGid, hopLimit, flowLabel, chosenUdpPort, vlan);
    }

    public Route withFlowLabel(int label) {
        return new Route(framing, localMac, nextHopMac, localGid, remoteGid, hopLimit, label, chosenUdpPort, vlan);
    }

    public Route fromUdpPort(int port) {
        return new Route(framing, localMac, nextHopMac, localGid, remoteGid, hopLimit, flowLabel, port, vlan);
    }

    public int udpSourcePort(int localQpn, int remoteQpn) {
        if (chosenUdpPort != 0) {
            return chosenUdpPort;
        }
        return flowLabel != 0 ? Udp.sourcePortFor(flowLabel) : Udp.sourcePortFor(localQpn, remoteQpn);
    }

    /** Why a packet does not belong to this route, in words for a user. */
    public String explainStranger(Packet packet) {
        if ((packet.framing() == Framing.ROCE_V1) != (framing == Framing.ROCE_V1)) {
            String theirs = framing == Framing.ROCE_V1 ? "RoCEv2" : "RoCEv1";
            return "the peer sends " + theirs + ", and this QP does not. Give the peer another GID index (-x)";
        }
        if (!packet.source().equals(remoteGid)) {
            return "the peer sends from " + packet.source() + ", not from the " + remoteGid
                    + " that it announced. Check its GID index (-x), and for NAT";
        }
        if (!packet.destination().equals(localGid)) {
            return "the peer sends to " + packet.destination() + ", not to this QP's " + localGid;
        }
        return "the peer sends on VLAN " + packet.ethernet().vlanId() + ", and this QP is on VLAN " + vlanId()
                + " (0 is none)";
    }

    int vlanId() {
        return vlan == null ? 0 : vlan.id();
    }
}
