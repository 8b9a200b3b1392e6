package org.jroce.linux.net;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jroce.core.address.Gid;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/** ICMP echoes that may not be fragmented, to learn whether frames of a size reach a host and come back. */
public final class Ping {
    private static final int ICMP = 1;
    private static final int ICMPV6 = 58;
    private static final int IPPROTO_IP = 0;
    private static final int IPPROTO_IPV6 = 41;
    private static final int IP_MTU_DISCOVER = 10;
    private static final int IPV6_MTU_DISCOVER = 23;
    private static final int NEVER_FRAGMENT = 2;
    private static final int SO_RCVTIMEO = 20;

    // The types of a request and of its reply.
    private static final int ECHO = 8;
    private static final int ECHO_REPLY = 0;
    private static final int ECHO_V6 = 128;
    private static final int ECHO_REPLY_V6 = 129;

    private static final int CHECKSUM = 2;
    private static final int IDENTIFIER = 4;
    private static final int ATTEMPTS = 3;
    private static final long REPLY_TIMEOUT_NS = 300 * Time.MILLISECOND_NS;

    private Ping() {}

    /**
     * @param packetBytes the size of the IP packet
     * @throws LinuxException without CAP_NET_RAW
     */
    public static boolean isAnswered(HostInterface via, Gid source, Gid host, int packetBytes) {
        boolean v4 = host.isIpv4();
        Struct request = new Struct(packetBytes - (v4 ? Ipv4.LENGTH : Ipv6.LENGTH));
        request.putByte(0, (byte) (v4 ? ECHO : ECHO_V6));
        request.putInt(IDENTIFIER, new SplittableRandom().nextInt());
        request.putShort(CHECKSUM, v4 ? checksumOf(request) : 0); // The kernel works out IPv6's.
        try (Descriptor socket = Descriptor.socket(
                Descriptor.familyOf(host), LibC.SOCK_RAW, v4 ? ICMP : ICMPV6, "open an ICMP socket")) {
            Struct timeval = new Struct(2 * Long.BYTES);
            timeval.putLong(Long.BYTES, REPLY_TIMEOUT_NS / Time.MICROSECOND_NS);
            socket.set(LibC.SOL_SOCKET, SO_RCVTIMEO, timeval, "set a timeout");
            socket.trySet(
                    v4 ? IPPROTO_IP : IPPROTO_IPV6,
                    v4 ? IP_MTU_DISCOVER : IPV6_MTU_DISCOVER,
                    Struct.ofInts(NEVER_FRAGMENT));
            socket.tryBindToDevice(via.name());
            socket.tryBind(Struct.socketAddress(source, 0, via.index()));
            Struct to = Struct.socketAddress(host, 0, via.index());
            return IntStream.range(0, ATTEMPTS)
                    .anyMatch(attempt ->
                            socket.trySend(request, request.capacity(), to) && awaitReply(socket, request, v4));
        }
    }

    private static boolean awaitReply(Descriptor socket, Struct request, boolean v4) {
        Struct reply = new Struct(1 << 16);
        for (long startNs = System.nanoTime(); System.nanoTime() - startNs < REPLY_TIMEOUT_NS; ) {
            int length = socket.tryReceive(reply);
            int start = v4 ? 4 * (reply.getByte(0) & 0x0F) : 0; // IPv4's header comes too.
            if (length - start == request.capacity()
                    && reply.getByte(start) == (byte) (v4 ? ECHO_REPLY : ECHO_REPLY_V6)
                    && reply.getInt(start + IDENTIFIER) == request.getInt(IDENTIFIER)) {
                return true;
            }
        }
        return false;
    }

    /** Only the header holds anything but zeros. */
    private static short checksumOf(Struct request) {
        int sum = IntStream.range(0, 4)
                .map(word -> request.getShort(2 * word) & 0xFFFF)
                .sum();
        sum = (sum & 0xFFFF) + (sum >>> 16);
        return (short) ~(sum + (sum >>> 16));
    }
}
