package org.jroce.linux.net;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Ethernet;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;

/**
 * A network interface as it was when looked up.
 *
 * @param isUp whether it is up and has a carrier
 * @param addresses its IP addresses, IPv4 first
 * @param wireIndex the interface that its frames are sent on: for a VLAN interface its parent, so that we write the tag
 *     and can put a priority in it
 * @param vlanId the id in that tag, or 0
 */
public record HostInterface(
        String name,
        int index,
        MacAddress mac,
        int mtuBytes,
        boolean isLoopback,
        boolean isUp,
        List<Gid> addresses,
        int wireIndex,
        int vlanId) {
    private static final int ARPHRD_ETHER = 1;
    private static final int ARPHRD_LOOPBACK = 772;
    private static final int IFLA_VLAN_ID = 1;
    private static final int IFLA_VLAN_PROTOCOL = 5;
    private static final int IFLA_XDP = 43;
    private static final int IFLA_XDP_ATTACHED = 2;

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
        if ((link.u32(Netlink.LINK_FLAGS) & Netlink.IFF_LOWER_UP) == 0) {
            throw new LinuxException(name + " has no carrier: its cable is out, or the other end is down");
        }
        return of(link, addressEntries());
    }

    private static HostInterface of(NetlinkMessage link, List<NetlinkMessage> addressEntries) {
        int index = link.u32(Netlink.LINK_INDEX);
        int vlanId = vlanIdOf(link);
        int wireIndex = vlanId == 0
                ? index
                : link.attribute(Netlink.IFLA_LINK).orElseThrow().u32(0);
        return new HostInterface(
                nameOf(link),
                index,
                MacAddress.of(link.attribute(Netlink.IFLA_ADDRESS).orElseThrow().toBytes()),
                link.attribute(Netlink.IFLA_MTU).orElseThrow().u32(0),
                link.u16(Netlink.LINK_TYPE) == ARPHRD_LOOPBACK,
                (link.u32(Netlink.LINK_FLAGS) & Netlink.IFF_LOWER_UP) != 0,
                addressEntries.stream()
                        .filter(entry -> entry.u32(Netlink.ADDRESS_INDEX) == index)
                        .map(HostInterface::addressOf)
                        .sorted(Comparator.comparing(gid -> !gid.isIpv4()))
                        .toList(),
                wireIndex,
                vlanId);
    }

    /**
     * 0 unless it is an 802.1Q interface whose parent is in this namespace. The kernel tags the frames of any other.
     */
    private static int vlanIdOf(NetlinkMessage link) {
        return link.attribute(Netlink.IFLA_LINKINFO)
                .filter(info -> link.attribute(Netlink.IFLA_LINK_NETNSID).isEmpty())
                .filter(info -> info.attribute(Netlink.IFLA_INFO_KIND)
                        .map(NetlinkMessage::toText)
                        .equals(Optional.of("vlan")))
                .flatMap(info -> info.attribute(Netlink.IFLA_INFO_DATA))
                .filter(vlan -> vlan.attribute(IFLA_VLAN_PROTOCOL)
                        .map(type -> (type.u8(0) << 8 | type.u8(1)) == Ethernet.TYPE_VLAN)
                        .orElse(true))
                .flatMap(vlan -> vlan.attribute(IFLA_VLAN_ID))
                .map(id -> id.u16(0))
                .orElse(0);
    }

    private static List<HostInterface> all(List<NetlinkMessage> addressEntries) {
        return links().stream()
                .filter(link -> List.of(ARPHRD_ETHER, ARPHRD_LOOPBACK).contains(link.u16(Netlink.LINK_TYPE)))
                .map(link -> of(link, addressEntries))
                .toList();
    }

    /** Looks the interface up again. A deleted interface counts as down, until another is given its name. */
    public HostInterface reread() {
        List<HostInterface> all = all(addressEntries());
        return all.stream()
                .filter(other -> other.index == index)
                .findFirst()
                .or(() -> all.stream().filter(other -> other.name.equals(name)).findFirst())
                .orElse(new HostInterface(name, index, mac, mtuBytes, isLoopback, false, List.of(), wireIndex, vlanId));
    }

    /**
     * The other ports that are in an IPv4 subnet with this one. Linux answers ARP for an address on every port, so a
     * peer may send our frames to any of them.
     */
    public List<HostInterface> portsInSameSubnet() {
        List<NetlinkMessage> entries = addressEntries();
        Set<Integer> indexes = entries.stream()
                .filter(entry -> addresses.stream().anyMatch(own -> isInSubnet(own, entry)))
                .map(entry -> entry.u32(Netlink.ADDRESS_INDEX))
                .collect(Collectors.toSet());
        return all(entries).stream()
                .filter(other -> indexes.contains(other.index) && isOtherPort(other) && other.vlanId == vlanId)
                .toList();
    }

    static Optional<HostInterface> otherPortWith(Gid address, HostInterface via) {
        List<NetlinkMessage> entries = addressEntries();
        if (entries.stream().map(HostInterface::addressOf).noneMatch(address::equals)) {
            return Optional.empty();
        }
        return all(entries).stream()
                .filter(other -> via.isOtherPort(other) && other.addresses.contains(address))
                .findFirst();
    }

    /** A bridge, a bond or a VLAN interface has the MAC address of the port that it is made of. */
    private boolean isOtherPort(HostInterface other) {
        return !isLoopback && !other.isLoopback && other.mac.bits() != mac.bits();
    }

    private static boolean isInSubnet(Gid address, NetlinkMessage entry) {
        long difference =
                Integer.toUnsignedLong(address.ipv4() ^ addressOf(entry).ipv4());
        return address.isIpv4()
                && entry.u8(0) == LibC.AF_INET
                && difference >>> (Integer.SIZE - entry.u8(Netlink.ADDRESS_PREFIX)) == 0;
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
        return Ethtool.speedBps(name);
    }

    public int receiveQueues() {
        return Ethtool.receiveQueues(name);
    }

    public boolean hasXdpProgram() {
        return link(name)
                .attribute(IFLA_XDP)
                .flatMap(xdp -> xdp.attribute(IFLA_XDP_ATTACHED))
                .map(mode -> mode.u8(0) != 0)
                .orElse(false);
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

    private static List<NetlinkMessage> addressEntries() {
        NetlinkMessage all = new NetlinkMessage(Netlink.ADDRESS_LENGTH);
        return Netlink.request(Netlink.RTM_GETADDR, Netlink.DUMP, all, "list the addresses").stream()
                .filter(entry -> entry.u8(0) == LibC.AF_INET || entry.u8(0) == LibC.AF_INET6)
                .toList();
    }

    private static Gid addressOf(NetlinkMessage entry) {
        return Gid.of(entry.attribute(Netlink.IFA_LOCAL)
                .or(() -> entry.attribute(Netlink.IFA_ADDRESS))
                .orElseThrow()
                .toBytes());
    }
}
