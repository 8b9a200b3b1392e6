package org.jroce.core.cm;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jroce.core.address.Gid;
import org.jspecify.annotations.Nullable;

/** The addresses that RDMA CM puts before the application's private data in a {@link Req} or {@link SidrReq}. */
public record IpCmHeader(Gid source, int sourcePort, Gid destination) {
    public static final int LENGTH = 36;

    private static final int IPV4 = 0x40;
    private static final int IPV6 = 0x60;

    /** Null if it is of another version. */
    public static @Nullable IpCmHeader parse(PrivateData data) {
        ByteBuffer bytes = ByteBuffer.wrap(data.toBytes());
        int ipVersion = bytes.get(1) & 0xF0;
        if (bytes.get(0) != 0 || (ipVersion != IPV4 && ipVersion != IPV6)) {
            return null;
        }
        return new IpCmHeader(
                addressAt(bytes, 4, ipVersion), bytes.getShort(2) & 0xFFFF, addressAt(bytes, 20, ipVersion));
    }

    public static PrivateData applicationPart(PrivateData data) {
        byte[] bytes = data.toBytes();
        return PrivateData.of(Arrays.copyOfRange(bytes, LENGTH, bytes.length));
    }

    public PrivateData followedBy(PrivateData applicationData) {
        byte[] rest = applicationData.toBytes();
        ByteBuffer bytes = ByteBuffer.allocate(LENGTH + rest.length)
                .putShort((short) (source.isIpv4() ? IPV4 : IPV6))
                .putShort((short) sourcePort);
        for (Gid address : List.of(source, destination)) {
            // Unlike in a GID, only zeros stand before an IPv4 address.
            bytes.putLong(address.high()).putLong(address.isIpv4() ? address.low() & 0xFFFF_FFFFL : address.low());
        }
        return PrivateData.of(bytes.put(rest).array());
    }

    private static Gid addressAt(ByteBuffer bytes, int offset, int ipVersion) {
        return ipVersion == IPV4
                ? Gid.ofIpv4(bytes.getInt(offset + 12))
                : new Gid(bytes.getLong(offset), bytes.getLong(offset + Long.BYTES));
    }
}
