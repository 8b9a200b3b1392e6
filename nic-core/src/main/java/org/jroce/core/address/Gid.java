package org.jroce.core.address;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A port's 128-bit address. In RoCEv2 it is an IPv6 address, or an IPv4 one written as {@code ::ffff:a.b.c.d}. */
public record Gid(long high, long low) {
    public static final int LENGTH = 16;
    private static final long IPV4_PREFIX = 0xFFFFL << 32;

    public static Gid ofIpv4(int address) {
        return new Gid(0, IPV4_PREFIX | Integer.toUnsignedLong(address));
    }

    /** From the 4 bytes of an IPv4 address, or the 16 of a GID. */
    public static Gid of(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return bytes.length == Integer.BYTES ? ofIpv4(buffer.getInt()) : new Gid(buffer.getLong(), buffer.getLong());
    }

    public static Gid of(InetAddress address) {
        return of(address.getAddress());
    }

    public boolean isIpv4() {
        return high == 0 && (low & ~0xFFFF_FFFFL) == IPV4_PREFIX;
    }

    public boolean isMulticast() {
        return isIpv4() ? ipv4() >>> 28 == 0xE : high >>> 56 == 0xFF;
    }

    public int ipv4() {
        return (int) low;
    }

    /** Of a host's addresses, the first that is of this one's family and scope, or failing that of its family. */
    public Optional<Gid> bestSourceAmong(List<Gid> addresses) {
        boolean isLinkLocal = toInetAddress().isLinkLocalAddress();
        return addresses.stream()
                .filter(own -> own.isIpv4() == isIpv4())
                .min(Comparator.comparing(own -> own.toInetAddress().isLinkLocalAddress() != isLinkLocal));
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(LENGTH).putLong(high).putLong(low).array();
    }

    public InetAddress toInetAddress() {
        try {
            return InetAddress.getByAddress(toBytes());
        } catch (UnknownHostException e) {
            throw new AssertionError("16 bytes are always an address", e);
        }
    }

    @Override
    public String toString() {
        return toInetAddress().getHostAddress();
    }
}
