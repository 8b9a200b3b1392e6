package org.jroce.core.wire;

import java.util.function.Supplier;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jspecify.annotations.Nullable;

/**
 * How packets reach one peer: what verbs calls an address vector.
 *
 * @param firstHop asked for each packet, since the host's tables may change while a connection lives
 * @param chosenHopLimit 0 for that of the first hop
 * @param chosenUdpPort the UDP source port, or 0 to have one worked out
 * @param vlan null to send no tag
 */
public record Route(
        Framing framing,
        Supplier<FirstHop> firstHop,
        Gid localGid,
        Gid remoteGid,
        int chosenHopLimit,
        int flowLabel,
        int chosenUdpPort,
        @Nullable Vlan vlan) {
    public static final int DEFAULT_HOP_LIMIT = 64;

    public static Route roceV2(MacAddress localMac, MacAddress nextHopMac, Gid localGid, Gid remoteGid) {
        return roceV2(new FirstHop(localMac, nextHopMac, DEFAULT_HOP_LIMIT), localGid, remoteGid);
    }

    public static Route roceV2(Supplier<FirstHop> firstHop, Gid localGid, Gid remoteGid) {
        return new Route(Framing.roceV2For(remoteGid), firstHop, localGid, remoteGid, 0, 0, 0, null);
    }

    /** A multicast group needs no next hop, since its MAC address follows from its GID. */
    public static Route toGroup(MacAddress localMac, Gid localGid, Gid group) {
        return roceV2(localMac, MacAddress.ofGroup(group), localGid, group);
    }

    public MacAddress localMac() {
        return firstHop.get().localMac();
    }

    public MacAddress nextHopMac() {
        return firstHop.get().nextHopMac();
    }

    public int hopLimit() {
        return chosenHopLimit == 0 ? firstHop.get().hopLimit() : chosenHopLimit;
    }

    /**
     * Whether the route leads back to this NIC. The kernel's loopback interface has MAC addresses of zero, and counts
     * as an ordinary link.
     */
    public boolean isLoopback() {
        FirstHop hop = firstHop.get();
        return hop.localMac().equals(hop.nextHopMac()) && !hop.localMac().equals(MacAddress.ZERO);
    }

    /** The same path, as the other end of a direct link sees it. */
    public Route reversed() {
        FirstHop back = new FirstHop(nextHopMac(), localMac(), hopLimit());
        return new Route(framing, back, remoteGid, localGid, chosenHopLimit, flowLabel, 0, vlan);
    }

    /** The same two ends, with other headers. A hop limit of 0 is that of the first hop. */
    public Route framedAs(Framing framing, int hopLimit, @Nullable Vlan vlan) {
        return new Route(framing, firstHop, localGid, remoteGid, hopLimit, flowLabel, chosenUdpPort, vlan);
    }

    public Route onVlan(@Nullable Vlan tag) {
        return framedAs(framing, chosenHopLimit, tag);
    }

    /** Changes the priority in its VLAN tag, if it has one. */
    public Route withVlanPriority(int priority) {
        return vlan == null ? this : onVlan(new Vlan(vlan.id(), priority));
    }

    public Route through(Supplier<FirstHop> hop) {
        return new Route(framing, hop, localGid, remoteGid, chosenHopLimit, flowLabel, chosenUdpPort, vlan);
    }

    public Route withFlowLabel(int label) {
        return new Route(framing, firstHop, localGid, remoteGid, chosenHopLimit, label, chosenUdpPort, vlan);
    }

    public Route fromUdpPort(int port) {
        return new Route(framing, firstHop, localGid, remoteGid, chosenHopLimit, flowLabel, port, vlan);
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

    /** 0 for none. */
    public int vlanId() {
        return vlan == null ? 0 : vlan.id();
    }
}
