package org.jroce.linux.packet;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Udp;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/**
 * Holds UDP 4791 with sockets that drop everything. A packet socket gets only a copy of each frame, and the kernel's
 * own stack would answer the original with ICMP "port unreachable". All jroce processes share the port.
 */
public final class RocePort implements AutoCloseable {
    private static final int SO_REUSEADDR = 2;
    private static final int IPPROTO_IPV6 = 41;
    private static final int IPV6_V6ONLY = 26;

    private static final int UDP_GRO = 104;

    private final List<Descriptor> sockets = new ArrayList<>();
    private boolean takenByAnother;

    public RocePort(HostInterface hostInterface) {
        hold(hostInterface, Gid.ofIpv4(0));
        holdFor(hostInterface);
    }

    /** Holds IPv6's port too, once the interface has such an address. */
    void holdFor(HostInterface hostInterface) {
        if (sockets.size() == 1 && !hostInterface.addresses().stream().allMatch(Gid::isIpv4)) {
            hold(hostInterface, new Gid(0, 0));
        }
    }

    /** Whether a program that does not share it, such as Soft-RoCE, had the port first. */
    public boolean isTakenByAnother() {
        return takenByAnother;
    }

    /** Without UDP_GRO the kernel would segment each GSO batch, only to drop the segments here. */
    void keepGsoBatchesWhole() {
        sockets.forEach(socket -> socket.trySet(Udp.PROTOCOL, UDP_GRO, Struct.ofInts(1)));
    }

    private void hold(HostInterface hostInterface, Gid anyAddress) {
        Descriptor socket = Descriptor.socket(Descriptor.familyOf(anyAddress), LibC.SOCK_DGRAM, 0, "open a UDP socket");
        sockets.add(socket);
        SocketFilter.dropAll(socket);
        socket.set(LibC.SOL_SOCKET, SO_REUSEADDR, Struct.ofInts(1), "share UDP port 4791");
        socket.tryBindToDevice(hostInterface.name());
        if (!anyAddress.isIpv4()) {
            socket.trySet(IPPROTO_IPV6, IPV6_V6ONLY, Struct.ofInts(1));
        }
        if (!socket.tryBind(Struct.socketAddress(anyAddress, Udp.ROCE_PORT, 0))) {
            takenByAnother |= Errno.last() == Errno.EADDRINUSE;
        }
    }

    @Override
    public void close() {
        sockets.forEach(Descriptor::close);
    }
}
