package org.jroce.linux.net;

import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.units.Time;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/** Finds the MAC address that frames for a peer go to. The kernel does the routing and the ARP; we only ask. */
public final class NextHop {
    // struct rtmsg and its attributes.
    private static final int ROUTE_LENGTH = 12;
    private static final int ROUTE_DESTINATION_BITS = 1;
    private static final int ROUTE_SOURCE_BITS = 2;
    private static final int ROUTE_TYPE = 7;
    private static final int RTN_UNICAST = 1;
    private static final int RTN_LOCAL = 2;
    private static final int RTA_DST = 1;
    private static final int RTA_SRC = 2;
    private static final int RTA_OIF = 4;
    private static final int RTA_GATEWAY = 5;
    private static final int RTA_VIA = 18;

    // struct ndmsg and its attributes.
    private static final int NEIGHBOUR_LENGTH = 12;
    private static final int NEIGHBOUR_INDEX = 4;
    private static final int NDA_DST = 1;
    private static final int NDA_LLADDR = 2;

    private static final int DISCARD_PORT = 9;
    private static final long PATIENCE_NS = 3 * Time.SECOND_NS;
    private static final long POLL_NS = 10 * Time.MILLISECOND_NS;

    private NextHop() {}

    public static MacAddress resolve(HostInterface via, Gid source, Gid peer) {
        if (via.isLoopback()) {
            return via.mac();
        }
        Gid neighbour = route(via, source, peer);
        Optional<MacAddress> mac = lookUp(via, neighbour);
        if (mac.isEmpty()) {
            nudge(via, neighbour);
        }
        for (long start = System.nanoTime(); mac.isEmpty(); mac = lookUp(via, neighbour)) {
            if (System.nanoTime() - start > PATIENCE_NS) {
                String who = neighbour.equals(peer) ? peer.toString() : "the gateway " + neighbour + " to " + peer;
                throw new LinuxException(
                        who + " does not answer " + (neighbour.isIpv4() ? "ARP" : "neighbour discovery") + " on "
                                + via.name() + ". Check that this is the interface that leads to it");
            }
            LockSupport.parkNanos(POLL_NS);
        }
        return mac.get();
    }

    /** The interface by which the kernel itself would reach a host. */
    public static String interfaceTo(Gid peer) {
        byte[] destination = peer.toInetAddress().getAddress();
        NetlinkMessage query = new NetlinkMessage(ROUTE_LENGTH)
                .u8(0, Descriptor.familyOf(peer))
                .u8(ROUTE_DESTINATION_BITS, 8 * destination.length)
                .with(RTA_DST, destination);
        NetlinkMessage route = Netlink.request(Netlink.RTM_GETROUTE, Netlink.ONE, query, "find a route to " + peer)
                .get(0);
        return HostInterface.nameOf(route.attribute(RTA_OIF).orElseThrow().u32(0));
    }

    /** The gateway, or the peer itself if it is on the link. */
    private static Gid route(HostInterface via, Gid source, Gid peer) {
        byte[] destination = peer.toInetAddress().getAddress();
        NetlinkMessage query = new NetlinkMessage(ROUTE_LENGTH)
                .u8(0, Descriptor.familyOf(peer))
                .u8(ROUTE_DESTINATION_BITS, 8 * destination.length)
                .u8(ROUTE_SOURCE_BITS, 8 * destination.length)
                .with(RTA_DST, destination)
                .with(RTA_SRC, source.toInetAddress().getAddress())
                .with(RTA_OIF, via.index());
        String action = "find a route to " + peer + " through " + via.name();
        NetlinkMessage route = Netlink.request(Netlink.RTM_GETROUTE, Netlink.ONE, query, action)
                .get(0);
        if (route.u8(ROUTE_TYPE) == RTN_LOCAL || via.addresses().contains(peer)) {
            throw new LinuxException(peer + " is this host, and frames sent on " + via.name()
                    + " do not come back. Use the interface lo at both ends");
        }
        if (route.u8(ROUTE_TYPE) != RTN_UNICAST) {
            throw new LinuxException(peer + " is not the address of a single host");
        }
        return route.attribute(RTA_GATEWAY)
                .map(NetlinkMessage::toBytes)
                // A gateway of the other family, which two bytes name first.
                .or(() -> route.attribute(RTA_VIA)
                        .map(NetlinkMessage::toBytes)
                        .map(b -> Arrays.copyOfRange(b, 2, b.length)))
                .map(Gid::of)
                .orElse(peer);
    }

    /** The kernel gives a neighbour's link address only while it holds it for valid. */
    private static Optional<MacAddress> lookUp(HostInterface via, Gid neighbour) {
        NetlinkMessage query = new NetlinkMessage(NEIGHBOUR_LENGTH).u8(0, Descriptor.familyOf(neighbour));
        return Netlink.request(Netlink.RTM_GETNEIGH, Netlink.DUMP, query, "list the neighbours").stream()
                .filter(entry -> entry.u32(NEIGHBOUR_INDEX) == via.index())
                .filter(entry -> entry.attribute(NDA_DST)
                        .map(address -> Gid.of(address.toBytes()))
                        .equals(Optional.of(neighbour)))
                .flatMap(entry -> entry.attribute(NDA_LLADDR).stream())
                .map(address -> MacAddress.of(address.toBytes()))
                .findFirst();
    }

    /** An empty datagram makes the kernel ask for the address. Asking it directly would need CAP_NET_ADMIN. */
    private static void nudge(HostInterface via, Gid neighbour) {
        try (Descriptor socket =
                Descriptor.socket(Descriptor.familyOf(neighbour), LibC.SOCK_DGRAM, 0, "open a socket")) {
            socket.tryBindToDevice(via.name());
            socket.trySend(new Struct(1), 0, Struct.socketAddress(neighbour, DISCARD_PORT, via.index()));
        }
    }
}
