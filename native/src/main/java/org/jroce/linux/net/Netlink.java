package org.jroce.linux.net;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;
import org.jspecify.annotations.Nullable;

/** Requests to the kernel's netlink, in the network namespace of the calling thread. See rtnetlink(7). */
final class Netlink {
    static final int RTM_NEWLINK = 16;
    static final int RTM_GETLINK = 18;
    static final int RTM_DELLINK = 17;
    static final int RTM_NEWADDR = 20;
    static final int RTM_GETADDR = 22;
    static final int RTM_GETROUTE = 26;
    static final int RTM_NEWNEIGH = 28;
    static final int RTM_DELNEIGH = 29;
    static final int RTM_GETNEIGH = 30;

    static final int ONE = 0x004;
    static final int DUMP = 0x300;
    static final int CREATE = ONE | 0x600;

    // struct ifinfomsg and its attributes.
    static final int LINK_LENGTH = 16;
    static final int LINK_TYPE = 2;
    static final int LINK_INDEX = 4;
    static final int LINK_FLAGS = 8;
    static final int LINK_CHANGE = 12;
    static final int IFF_UP = 0x1;
    static final int IFF_LOWER_UP = 0x10000;
    static final int IFLA_ADDRESS = 1;
    static final int IFLA_IFNAME = 3;
    static final int IFLA_MTU = 4;
    static final int IFLA_LINK = 5;
    static final int IFLA_LINKINFO = 18;
    static final int IFLA_LINK_NETNSID = 37;
    static final int IFLA_INFO_KIND = 1;
    static final int IFLA_INFO_DATA = 2;

    // struct ifaddrmsg and its attributes.
    static final int ADDRESS_LENGTH = 8;
    static final int ADDRESS_PREFIX = 1;
    static final int ADDRESS_INDEX = 4;
    static final int IFA_ADDRESS = 1;
    static final int IFA_LOCAL = 2;

    // struct ndmsg.
    static final int NEIGHBOUR_LENGTH = 12;
    static final int NEIGHBOUR_INDEX = 4;

    static final int HEADER_LENGTH = 16;
    private static final int NETLINK_ROUTE = 0;
    private static final int NETLINK_GENERIC = 16;
    private static final int ATTEMPTS = 20;
    private static final int NLM_F_REQUEST = 1;
    private static final int NLM_F_DUMP_INTR = 0x10;
    private static final int NLMSG_ERROR = 2;
    private static final int NLMSG_DONE = 3;

    /** Kept, because native memory is freed only by a garbage collection, and a running NIC causes none. */
    private static final ThreadLocal<Struct> BUFFER = ThreadLocal.withInitial(() -> new Struct(1 << 16));

    private Netlink() {}

    /** Returns the replies, which have the same fixed structure as the request. */
    static List<NetlinkMessage> request(int type, int flags, NetlinkMessage message, String action) {
        return request(NETLINK_ROUTE, type, flags, message, action);
    }

    /** Asks a family of generic netlink, whose number takes the place of the type. Returns the one reply. */
    static NetlinkMessage requestGeneric(int family, NetlinkMessage message, String action) {
        return request(NETLINK_GENERIC, family, ONE, message, action).get(0);
    }

    private static List<NetlinkMessage> request(
            int protocol, int type, int flags, NetlinkMessage message, String action) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            List<NetlinkMessage> replies = ask(protocol, type, flags, message, action);
            if (replies != null) {
                return replies;
            }
        }
        throw LinuxException.of(Errno.EAGAIN, action);
    }

    /** Null if a table changed while it was being listed, so that entries may be missing. */
    private static @Nullable List<NetlinkMessage> ask(
            int protocol, int type, int flags, NetlinkMessage message, String action) {
        byte[] body = message.toBytes();
        Struct buffer = BUFFER.get();
        buffer.setMemory(0, HEADER_LENGTH, (byte) 0);
        buffer.putInt(0, HEADER_LENGTH + body.length);
        buffer.putShort(4, (short) type);
        buffer.putShort(6, (short) (NLM_F_REQUEST | flags));
        buffer.putBytes(HEADER_LENGTH, body);
        Struct kernel = new Struct(12);
        kernel.putShort(0, (short) LibC.AF_NETLINK);

        try (Descriptor socket = Descriptor.socket(LibC.AF_NETLINK, LibC.SOCK_RAW, protocol, action)) {
            Errno.check(socket.trySend(buffer, HEADER_LENGTH + body.length, kernel) ? 0 : -1, action);
            List<NetlinkMessage> replies = new ArrayList<>();
            while (true) {
                int end = socket.receive(buffer, action);
                for (int offset = 0; offset < end; offset += BitUtil.align(buffer.getInt(offset), 4)) {
                    int replyType = buffer.getShort(offset + 4);
                    if ((buffer.getShort(offset + 6) & NLM_F_DUMP_INTR) != 0) {
                        return null;
                    }
                    if (replyType == NLMSG_ERROR || replyType == NLMSG_DONE) {
                        int errno = -buffer.getInt(offset + HEADER_LENGTH);
                        if (errno > 0) {
                            throw LinuxException.of(errno, action);
                        }
                        return replies;
                    }
                    byte[] reply = new byte[buffer.getInt(offset) - HEADER_LENGTH];
                    buffer.getBytes(offset + HEADER_LENGTH, reply);
                    replies.add(new NetlinkMessage(ByteBuffer.wrap(reply), message.fixedLength()));
                }
            }
        }
    }
}
