package org.jroce.linux.net;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.jroce.linux.sys.LinuxException;

/** What an interface's driver can do for an XDP program. */
public record XdpFeatures(boolean redirect, boolean zeroCopy, boolean multiBuffer) {
    // From linux/genetlink.h.
    private static final int GENL_HDRLEN = 4;
    private static final int GENL_ID_CTRL = 0x10;
    private static final int CTRL_CMD_GETFAMILY = 3;
    private static final int CTRL_ATTR_FAMILY_ID = 1;
    private static final int CTRL_ATTR_FAMILY_NAME = 2;

    // From linux/netdev.h.
    private static final int NETDEV_CMD_DEV_GET = 1;
    private static final int NETDEV_A_DEV_IFINDEX = 1;
    private static final int NETDEV_A_DEV_XDP_FEATURES = 3;
    private static final int NETDEV_XDP_ACT_REDIRECT = 2;
    private static final int NETDEV_XDP_ACT_XSK_ZEROCOPY = 8;
    private static final int NETDEV_XDP_ACT_RX_SG = 32;

    /** Empty before Linux 6.3, which does not tell. */
    public static Optional<XdpFeatures> of(HostInterface own) {
        try {
            return ask(GENL_ID_CTRL, command(CTRL_CMD_GETFAMILY).with(CTRL_ATTR_FAMILY_NAME, "netdev"))
                    .attribute(CTRL_ATTR_FAMILY_ID)
                    .map(id -> ask(id.u16(0), command(NETDEV_CMD_DEV_GET).with(NETDEV_A_DEV_IFINDEX, own.index())))
                    .flatMap(device -> device.attribute(NETDEV_A_DEV_XDP_FEATURES))
                    .map(bits -> ByteBuffer.wrap(bits.toBytes())
                            .order(ByteOrder.nativeOrder())
                            .getLong())
                    .map(bits -> new XdpFeatures(
                            (bits & NETDEV_XDP_ACT_REDIRECT) != 0,
                            (bits & NETDEV_XDP_ACT_XSK_ZEROCOPY) != 0,
                            (bits & NETDEV_XDP_ACT_RX_SG) != 0));
        } catch (LinuxException e) {
            return Optional.empty();
        }
    }

    private static NetlinkMessage command(int number) {
        return new NetlinkMessage(GENL_HDRLEN).u8(0, number);
    }

    private static NetlinkMessage ask(int family, NetlinkMessage message) {
        return Netlink.requestGeneric(family, message, "ask for the driver's XDP features");
    }
}
