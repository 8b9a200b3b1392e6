package org.jroce.linux.net;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.io.File;
import java.lang.ref.Reference;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.jspecify.annotations.Nullable;

/** Asks the kernel by which interface a TCP connection that this process accepted came in. */
public final class Ingress {
    private static final int SOCKADDR_BYTES = 28;
    private static final int SOCKADDR_PORT = 2;

    /** A {@code struct cmsghdr}, which the packet information follows. */
    private static final int CONTROL_HEADER_BYTES = 16;

    /** IP_PKTINFO and IP_PKTOPTIONS, and the place of the index in {@code struct in_pktinfo}. */
    private static final Family IPV4 = new Family(0, 8, 9, 0);

    /** IPV6_RECVPKTINFO and IPV6_2292PKTOPTIONS, and the same place in {@code struct in6_pktinfo}. */
    private static final Family IPV6 = new Family(41, 49, 6, 16);

    private record Family(int level, int askOption, int readOption, int indexOffset) {}

    @FunctionalInterface
    private interface AddressCall {
        int call(int fd, long address, long length);
    }

    private Ingress() {}

    /** Empty if the connection has gone, or the kernel does not say. */
    public static Optional<String> interfaceOf(int localPort, InetSocketAddress peer) {
        LibC libc = LibC.get();
        Family family = Gid.of(peer.getAddress()).isIpv4() ? IPV4 : IPV6;
        // Java does not tell a socket's descriptor, so it is found by its two ends.
        return Stream.of(Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]))
                .map(Integer::valueOf)
                .filter(fd -> peer.equals(addressOf(fd, libc::getpeername)))
                .filter(fd -> {
                    InetSocketAddress local = addressOf(fd, libc::getsockname);
                    return local != null && local.getPort() == localPort;
                })
                .findFirst()
                .flatMap(fd -> interfaceOf(fd, family));
    }

    private static Optional<String> interfaceOf(int fd, Family family) {
        LibC libc = LibC.get();
        Struct on = Struct.ofInts(1);
        Struct control = new Struct(256);
        Struct length = Struct.ofInts(control.capacity());
        boolean told = libc.setsockopt(fd, family.level, family.askOption, on.address(), on.capacity()) == 0
                && libc.getsockopt(fd, family.level, family.readOption, control.address(), length.address()) == 0;
        Reference.reachabilityFence(List.of(on, length));
        try {
            return told
                    ? Optional.ofNullable(NetworkInterface.getByIndex(
                                    control.getInt(CONTROL_HEADER_BYTES + family.indexOffset)))
                            .map(NetworkInterface::getName)
                    : Optional.empty();
        } catch (SocketException e) {
            return Optional.empty();
        }
    }

    /** Returns null if it is not an IP socket. A socket for both families gives IPv4 addresses in their mapped form. */
    private static @Nullable InetSocketAddress addressOf(int fd, AddressCall call) {
        Struct address = new Struct(SOCKADDR_BYTES);
        Struct length = Struct.ofInts(address.capacity());
        boolean known = call.call(fd, address.address(), length.address()) == 0;
        Reference.reachabilityFence(length);
        boolean isIpv4 = address.getShort(0) == LibC.AF_INET;
        if (!known || !(isIpv4 || address.getShort(0) == LibC.AF_INET6)) {
            return null;
        }
        byte[] host = new byte[isIpv4 ? 4 : 16];
        address.getBytes(isIpv4 ? 4 : 8, host);
        return new InetSocketAddress(Gid.of(host).toInetAddress(), address.getChar(SOCKADDR_PORT, BIG_ENDIAN));
    }
}
