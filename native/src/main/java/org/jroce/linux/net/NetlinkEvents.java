package org.jroce.linux.net;

import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/** The kernel's notices that an interface, an address, a route or a neighbour has changed. See rtnetlink(7). */
public final class NetlinkEvents implements AutoCloseable {
    /** Links, neighbours, and the addresses, routes and rules of IPv4 and IPv6, and next-hop objects. */
    private static final int GROUPS = 0x1 | 0x4 | 0x10 | 0x40 | 0x80 | 0x100 | 0x400 | 1 << 18 | 1 << 31;

    /** After this many in a row the kernel may have dropped some, so all must be looked at again. */
    private static final int MANY = 64;

    private final Descriptor socket =
            Descriptor.socket(LibC.AF_NETLINK, LibC.SOCK_RAW | LibC.O_NONBLOCK, 0, "open a netlink socket");
    private final Struct notice = new Struct(1 << 15);

    /**
     * What a batch of notices means for one interface.
     *
     * @param wentDown true even if it is up again by now
     */
    public record Changes(boolean any, boolean wentDown) {}

    public NetlinkEvents() {
        Struct address = Struct.ofInts(0, 0, GROUPS); // struct sockaddr_nl
        address.putShort(0, (short) LibC.AF_NETLINK);
        if (!socket.tryBind(address)) {
            LinuxException failure = LinuxException.of(Errno.last(), "listen to netlink");
            socket.close();
            throw failure;
        }
    }

    /** It is readable while there are notices. */
    public Descriptor descriptor() {
        return socket;
    }

    /** Reads the notices that are waiting, without blocking. */
    public Changes take(int interfaceIndex) {
        boolean any = false;
        boolean wentDown = false;
        for (int taken = 1; socket.tryReceive(notice) > 0; taken++) {
            int type = notice.getShort(4);
            if (type == Netlink.RTM_NEWNEIGH || type == Netlink.RTM_DELNEIGH) {
                any |= field(Netlink.NEIGHBOUR_INDEX) == interfaceIndex || taken > MANY;
            } else {
                any = true;
                boolean isLink = type == Netlink.RTM_NEWLINK || type == Netlink.RTM_DELLINK;
                wentDown |= isLink
                        && field(Netlink.LINK_INDEX) == interfaceIndex
                        && (field(Netlink.LINK_FLAGS) & Netlink.IFF_LOWER_UP) == 0;
            }
        }
        return new Changes(any, wentDown);
    }

    private int field(int offset) {
        return notice.getInt(Netlink.HEADER_LENGTH + offset);
    }

    @Override
    public void close() {
        socket.close();
    }
}
