package org.jroce.linux.net;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** The kernel's table of neighbours on one interface, as it was when read. The kernel does the ARP. */
public final class Neighbours {
    // struct ndmsg and its attributes.
    private static final int STATE = 8;
    private static final int NDA_DST = 1;
    private static final int NDA_LLADDR = 2;
    private static final int NUD_NONE = 0;
    private static final int NUD_STALE = 0x04;
    private static final int NUD_FAILED = 0x20;
    private static final int NUD_PERMANENT = 0x80;

    private static final int DISCARD_PORT = 9;

    private final Map<Gid, NetlinkMessage> byAddress = new HashMap<>();

    public Neighbours(HostInterface via) {
        NetlinkMessage all = new NetlinkMessage(Netlink.NEIGHBOUR_LENGTH);
        for (NetlinkMessage entry : Netlink.request(Netlink.RTM_GETNEIGH, Netlink.DUMP, all, "list the neighbours")) {
            if (entry.u32(Netlink.NEIGHBOUR_INDEX) == via.index()
                    && (entry.u8(0) == LibC.AF_INET || entry.u8(0) == LibC.AF_INET6)) {
                entry.attribute(NDA_DST).ifPresent(address -> byAddress.put(Gid.of(address.toBytes()), entry));
            }
        }
    }

    /** The kernel gives a neighbour's link address only while it holds it for valid. */
    public Optional<MacAddress> macOf(Gid neighbour) {
        return Optional.ofNullable(byAddress.get(neighbour))
                .flatMap(entry -> entry.attribute(NDA_LLADDR))
                .map(address -> MacAddress.of(address.toBytes()));
    }

    public boolean isPermanent(Gid neighbour) {
        return stateOf(neighbour) == NUD_PERMANENT;
    }

    /** Whether the kernel would ask for the neighbour if it had a packet for it. Our own packets bypass that check. */
    public boolean needsProbe(Gid neighbour) {
        int state = stateOf(neighbour);
        return state == NUD_NONE || state == NUD_STALE || state == NUD_FAILED;
    }

    private int stateOf(Gid neighbour) {
        NetlinkMessage entry = byAddress.get(neighbour);
        return entry == null ? NUD_NONE : entry.u16(STATE);
    }

    static void addPermanent(int interfaceIndex, Gid neighbour, MacAddress mac) {
        NetlinkMessage entry = new NetlinkMessage(Netlink.NEIGHBOUR_LENGTH)
                .u8(0, Descriptor.familyOf(neighbour))
                .u32(Netlink.NEIGHBOUR_INDEX, interfaceIndex)
                .u16(STATE, NUD_PERMANENT)
                .with(NDA_DST, neighbour.toInetAddress().getAddress())
                .with(NDA_LLADDR, mac.toBytes());
        Netlink.request(Netlink.RTM_NEWNEIGH, Netlink.CREATE, entry, "add a neighbour");
    }

    /** An empty datagram makes the kernel ask for the address. Asking it directly would need CAP_NET_ADMIN. */
    public static void probe(HostInterface via, Gid neighbour) {
        try (Descriptor socket =
                Descriptor.socket(Descriptor.familyOf(neighbour), LibC.SOCK_DGRAM, 0, "open a socket")) {
            // Before Linux 5.7 binding needs a privilege. If the interface is gone, no other may take the datagram.
            if (socket.tryBindToDevice(via.name()) || Errno.last() == Errno.EPERM) {
                socket.trySend(new Struct(1), 0, Struct.socketAddress(neighbour, DISCARD_PORT, via.index()));
            }
        }
    }
}
