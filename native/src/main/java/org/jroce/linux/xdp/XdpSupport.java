package org.jroce.linux.xdp;

import java.util.Optional;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.XdpFeatures;
import org.jroce.linux.packet.PacketLink;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;

/** What keeps an interface from AF_XDP, in words for a user. */
public final class XdpSupport {
    private XdpSupport() {}

    /** Finds out what it can without attaching a program, which would reset many a port. */
    public static Optional<String> obstacleFor(HostInterface own) {
        try {
            requireSuitable(own);
            XdpProgram.tryLoading(own);
            XdpSocket.tryOpening(XdpSender.CHUNKS + XdpLink.receiveChunks(PacketLink.RECEIVE_ROOM_BYTES));
        } catch (LinuxException e) {
            return Optional.of(explain(e, own));
        }
        return own.hasXdpProgram() ? Optional.of(describeOtherProgram(own)) : Optional.empty();
    }

    /** The mode that {@code --xdp} would run in, and what keeps it from a faster one. */
    public static String forecastMode(HostInterface own) {
        XdpFeatures driver = XdpFeatures.of(own).orElse(null);
        if (driver == null) {
            return "in a mode that only a run shows, on a kernel before 6.3";
        }
        if (!driver.redirect()) {
            return "only in generic mode, which gains little, since the driver has no XDP of its own";
        }
        if (XdpProgram.needsMultiBuffer(own) && !driver.multiBuffer()) {
            return "only in generic mode, since the driver has no multi-buffer XDP; native mode needs a smaller MTU";
        }
        return driver.zeroCopy() ? "in native mode, with zero-copy" : "in native mode; the driver has no zero-copy";
    }

    static void requireSuitable(HostInterface own) {
        if (own.isLoopback()) {
            throw new LinuxException(own.name() + " is a loopback interface, where AF_XDP has nothing to gain");
        }
        if (own.vlanId() != 0) {
            throw new LinuxException(own.name() + " is a VLAN interface, and AF_XDP does not show a frame's tag");
        }
    }

    static String describeOtherProgram(HostInterface own) {
        return own.name() + " has an XDP program already, which jroce does not replace; 'ip link show " + own.name()
                + "' names it";
    }

    static String explain(LinuxException e, HostInterface own) {
        return switch (e.errno()) {
            case Errno.EPERM ->
                "AF_XDP needs the capabilities CAP_NET_RAW, CAP_NET_ADMIN, CAP_BPF and CAP_IPC_LOCK, which root has"
                        + " outside a container or user namespace";
            case Errno.EAFNOSUPPORT, Errno.ENOSYS -> "this kernel was built without AF_XDP or BPF";
            case Errno.EINVAL ->
                e.getMessage() + ". AF_XDP needs Linux "
                        + (XdpProgram.needsMultiBuffer(own) ? "6.6 at an MTU of " + own.mtuBytes() : "5.9");
            default -> String.valueOf(e.getMessage());
        };
    }
}
