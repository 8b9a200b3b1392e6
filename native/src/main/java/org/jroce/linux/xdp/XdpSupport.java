package org.jroce.linux.xdp;

import java.util.Optional;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;

/** What keeps an interface from AF_XDP, in words for a user. */
public final class XdpSupport {
    private XdpSupport() {}

    /** Finds out what it can without attaching a program, which would reset many a port. */
    public static Optional<String> obstacleFor(HostInterface own) {
        try {
            requireSuitable(own);
            XdpSocket.open().close();
            XdpProgram.tryLoading(own);
        } catch (LinuxException e) {
            return Optional.of(explain(e, own));
        }
        return own.hasXdpProgram() ? Optional.of(describeOtherProgram(own)) : Optional.empty();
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
                "AF_XDP needs the capabilities CAP_NET_RAW, CAP_NET_ADMIN and CAP_BPF, which root has outside a"
                        + " container or user namespace";
            case Errno.EAFNOSUPPORT, Errno.ENOSYS -> "this kernel was built without AF_XDP or BPF";
            case Errno.EINVAL ->
                e.getMessage() + ". AF_XDP needs Linux "
                        + (XdpProgram.needsMultiBuffer(own) ? "6.6 at an MTU of " + own.mtuBytes() : "5.9");
            default -> String.valueOf(e.getMessage());
        };
    }
}
