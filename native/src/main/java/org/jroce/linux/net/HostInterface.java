package org.jroce.linux.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.Reference;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/**
 * A network interface as it was when looked up.
 *
 * @param addresses its IP addresses, IPv4 first
 */
public record HostInterface(
        String name, int index, MacAddress mac, int mtuBytes, boolean isLoopback, List<Gid> addresses) {
    private static final int ARPHRD_ETHER = 1;
    private static final int ARPHRD_LOOPBACK = 772;
    private static final int IFF_LOWER_UP = 0x10000;
    private static final int SIOCETHTOOL = 0x8946;
    private static final int ETHTOOL_GSET = 1;

    /**
     * Finds an interface that is fit to carry RoCE.
     *
     * @throws IllegalArgumentException if there is no Ethernet interface of that name
     * @throws LinuxException if it is down, or lacks an address
     */
    public static HostInterface usable(String name) {
        HostInterface found = running(name);
        if (found.addresses.isEmpty()) {
            throw new LinuxException(
                    name + " has no IP address. To give it one: ip address add ADDRESS/PREFIX dev " + name);
        }
        return found;
    }

    /** The same, but it needs no address. */
    public static HostInterface running(String name) {
        NetlinkMessage link = link(name);
        int type = link.u16(Netlink.LINK_TYPE);
        if (type != ARPHRD_ETHER && type != ARPHRD_LOOPBACK) {
            throw new IllegalArgumentException(name + " is not an Ethernet interface");
        }
        if ((link.u32(Netlink.LINK_FLAGS) & Netlink.IFF_UP) == 0) {
            throw new LinuxException(name + " is down. To bring it up: ip link set " + name + " up");
        }
        if ((link.u32(Netlink.LINK_FLAGS) & IFF_LOWER_UP) == 0) {
            throw new LinuxException(name + " has no carrier: its cable is out, or the other end is down");
        }
        int index = link.u32(Netlink.LINK_INDEX);
        MacAddress mac =
                MacAddress.of(link.attribute(Netlink.IFLA_ADDRESS).orElseThrow().toBytes());
        int mtuBytes = link.attribute(Netlink.IFLA_MTU).orElseThrow().u32(0);
        return new HostInterface(name, index, mac, mtuBytes, type == ARPHRD_LOOPBACK, addressesOf(index));
    }

    /** The names of the Ethernet interfaces that are up. */
    public static List<String> candidates() {
        return links().stream()
                .filter(link -> link.u16(Netlink.LINK_TYPE) == ARPHRD_ETHER)
                .filter(link -> (link.u32(Netlink.LINK_FLAGS) & Netlink.IFF_UP) != 0)
                .map(HostInterface::nameOf)
                .toList();
    }

    /** The speed that the driver reports, or 0 if it reports none. A virtual interface makes one up. */
    public double speedBps() {
        Struct settings = new Struct(44); // struct ethtool_cmd
        settings.putInt(0, ETHTOOL_GSET);
        Struct request = new Struct(40); // struct ifreq
        request.putBytes(0, name.getBytes(UTF_8));
        request.putLong(16, settings.address());
        try (Descriptor socket = Descriptor.socket(LibC.AF_INET, LibC.SOCK_DGRAM, 0, "open a socket")) {
            boolean known = socket.tryIoctl(SIOCETHTOOL, request);
            int megabits = (settings.getShort(12) & 0xFFFF) | settings.getShort(28) << 16;
            Reference.reachabilityFence(settings);
            return known && megabits > 0 ? megabits * 1e6 : 0;
        }
    }

    static String nameOf(int index) {
        return links().stream()
                .filter(link -> link.u32(Netlink.LINK_INDEX) == index)
                .map(HostInterface::nameOf)
                .findFirst()
                .orElseThrow(() -> new LinuxException("interface number " + index + " is gone"));
    }

    private static List<NetlinkMessage> links() {
        return Netlink.request(
                Netlink.RTM_GETLINK, Netlink.DUMP, new NetlinkMessage(Netlink.LINK_LENGTH), "list the interfaces");
    }

    static NetlinkMessage link(String name) {
        List<NetlinkMessage> links = links();
        return links.stream()
                .filter(link -> nameOf(link).equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no interface '" + name + "'; this host has "
                        + links.stream().map(HostInterface::nameOf).collect(Collectors.joining(", "))));
    }

    private static String nameOf(NetlinkMessage link) {
        return link.attribute(Netlink.IFLA_IFNAME).orElseThrow().toText();
    }

    private static List<Gid> addressesOf(int index) {
        NetlinkMessage all = new NetlinkMessage(Netlink.ADDRESS_LENGTH);
        return Netlink.request(Netlink.RTM_GETADDR, Netlink.DUMP, all, "list the addresses").stream()
                .filter(entry -> entry.u32(Netlink.ADDRESS_INDEX) == index)
                .filter(entry -> entry.u8(0) == LibC.AF_INET || entry.u8(0) == LibC.AF_INET6)
                .flatMap(entry ->
                        entry.attribute(Netlink.IFA_LOCAL).or(() -> entry.attribute(Netlink.IFA_ADDRESS)).stream())
                .map(address -> Gid.of(address.toBytes()))
                .sorted(Comparator.comparing(gid -> !gid.isIpv4()))
                .toList();
    }
}
