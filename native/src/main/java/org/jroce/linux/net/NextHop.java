package org.jroce.linux.net;

import java.util.Arrays;
import java.util.Optional;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Udp;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Sysctl;
import org.jspecify.annotations.Nullable;

/**
 * Where the kernel would send a RoCE packet for a peer. The kernel does the routing.
 *
 * @param address that of the gateway, or of the peer itself if it is on the link
 * @param ownPort another port of this host that has that address. The kernel would not answer its own ARP for it
 */
public record NextHop(Gid address, int hopLimit, @Nullable HostInterface ownPort) {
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
    private static final int RTA_PREFSRC = 7;
    private static final int RTA_METRICS = 8;
    private static final int RTA_VIA = 18;
    private static final int RTA_IP_PROTO = 27;
    private static final int RTA_DPORT = 29;
    private static final int RTAX_HOPLIMIT = 10;

    /** @throws LinuxException if frames that are sent on this interface cannot reach the peer */
    public static NextHop to(Gid peer, HostInterface via, Gid source) {
        if (via.isLoopback()) {
            return new NextHop(peer, defaultHopLimit(via, peer), via);
        }
        NetlinkMessage route = lookUp(peer, via, source);
        Optional<Gid> gateway = route.attribute(RTA_GATEWAY)
                .map(NetlinkMessage::toBytes)
                // A gateway of the other family, which two bytes name first.
                .or(() -> route.attribute(RTA_VIA)
                        .map(NetlinkMessage::toBytes)
                        .map(b -> Arrays.copyOfRange(b, 2, b.length)))
                .map(Gid::of);
        HostInterface ownPort = HostInterface.otherPortWith(peer, via).orElse(null);
        if (via.addresses().contains(peer) || (route.u8(ROUTE_TYPE) == RTN_LOCAL && ownPort == null)) {
            throw new LinuxException(peer + " is this host, and frames sent on " + via.name()
                    + " do not come back. Use the interface lo at both ends");
        }
        if (route.u8(ROUTE_TYPE) != RTN_UNICAST && ownPort == null) {
            throw new LinuxException(peer + " is not the address of a single host");
        }
        int hopLimit = route.attribute(RTA_METRICS)
                .flatMap(metrics -> metrics.attribute(RTAX_HOPLIMIT))
                .map(metric -> metric.u32(0))
                .orElseGet(() -> defaultHopLimit(via, peer));
        return new NextHop(gateway.orElse(peer), hopLimit, gateway.isPresent() ? null : ownPort);
    }

    /** The interface by which the kernel itself would reach a host. */
    public static String interfaceTo(Gid peer) {
        return interfaceTo(peer, null);
    }

    /** The same for packets from one address, which rules of policy routing may send another way. */
    public static String interfaceTo(Gid peer, @Nullable Gid source) {
        return HostInterface.nameOf(
                lookUp(peer, null, source).attribute(RTA_OIF).orElseThrow().u32(0));
    }

    /** The address that the kernel would send from, if it has a route and that is one of this interface's. */
    public static Optional<Gid> sourceFor(Gid peer, HostInterface via) {
        try {
            return lookUp(peer, via, null)
                    .attribute(RTA_PREFSRC)
                    .map(address -> Gid.of(address.toBytes()))
                    .filter(via.addresses()::contains);
        } catch (LinuxException e) {
            return Optional.empty(); // The caller gets the error later, when it asks for the route itself.
        }
    }

    private static NetlinkMessage lookUp(Gid peer, @Nullable HostInterface via, @Nullable Gid source) {
        byte[] destination = peer.toInetAddress().getAddress();
        NetlinkMessage query = new NetlinkMessage(ROUTE_LENGTH)
                .u8(0, Descriptor.familyOf(peer))
                .u8(ROUTE_DESTINATION_BITS, 8 * destination.length)
                .with(RTA_DST, destination)
                .with(RTA_IP_PROTO, new byte[] {Udp.PROTOCOL})
                .with(RTA_DPORT, new byte[] {Udp.ROCE_PORT >> 8, (byte) Udp.ROCE_PORT});
        if (source != null) {
            query.u8(ROUTE_SOURCE_BITS, 8 * destination.length)
                    .with(RTA_SRC, source.toInetAddress().getAddress());
        }
        if (via != null) {
            query.with(RTA_OIF, via.index());
        }
        String action = "find a route to " + peer + (via == null ? "" : " through " + via.name());
        return Netlink.request(Netlink.RTM_GETROUTE, Netlink.ONE, query, action).get(0);
    }

    private static int defaultHopLimit(HostInterface via, Gid peer) {
        return Sysctl.read(peer.isIpv4() ? "net/ipv4/ip_default_ttl" : "net/ipv6/conf/" + via.name() + "/hop_limit")
                .orElse(Route.DEFAULT_HOP_LIMIT);
    }
}
