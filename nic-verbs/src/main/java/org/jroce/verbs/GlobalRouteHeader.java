package org.jroce.verbs;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import org.jroce.core.address.Gid;

/**
 * The 40 bytes that start each UD receive buffer, before the message. They hold the datagram's IPv6 header or RoCEv1
 * GRH, or 20 zeros and then its IPv4 header.
 */
public final class GlobalRouteHeader {
    public static final int LENGTH = 40;

    private static final int IPV6_SOURCE = 8;
    private static final int IPV4_SOURCE = 32;

    private GlobalRouteHeader() {}

    /** Who sent the datagram whose receive buffer starts at this offset. */
    public static InetAddress source(MemoryRegion region, long offset) {
        ByteBuffer header = region.buffer(offset, LENGTH);
        Gid source = header.get(0) == 0
                ? Gid.ofIpv4(header.getInt(IPV4_SOURCE))
                : new Gid(header.getLong(IPV6_SOURCE), header.getLong(IPV6_SOURCE + Long.BYTES));
        return source.toInetAddress();
    }
}
