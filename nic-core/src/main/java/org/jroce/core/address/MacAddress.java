package org.jroce.core.address;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/** A 48-bit Ethernet address, held in the low bits of a long. */
public record MacAddress(long bits) {
    public static final int LENGTH = 6;
    public static final MacAddress ZERO = new MacAddress(0);

    private static final long IPV4_GROUPS = 0x0100_5E00_0000L;
    private static final long IPV6_GROUPS = 0x3333_0000_0000L;

    public static MacAddress of(byte[] bytes) {
        return new MacAddress(new BigInteger(1, bytes, 0, LENGTH).longValue());
    }

    /** From six pairs of hexadecimal digits. Colons, hyphens or dots may stand between them, or 0x before them. */
    public static MacAddress parse(String text) {
        if (!text.strip().matches("(0[xX])?\\p{XDigit}{2}([-:.]?\\p{XDigit}{2}){5}")) {
            throw new IllegalArgumentException("'" + text + "' is not a MAC address such as 02:00:00:00:00:02");
        }
        return new MacAddress(HexFormat.fromHexDigitsToLong(text.strip().replaceAll("^0[xX]|[-:.]", "")));
    }

    /** Where the frames of an IP multicast group go (RFC 1112 and RFC 2464). */
    public static MacAddress ofGroup(Gid group) {
        return new MacAddress(
                group.isIpv4() ? IPV4_GROUPS | (group.low() & 0x7F_FFFF) : IPV6_GROUPS | (group.low() & 0xFFFF_FFFFL));
    }

    public static boolean isOfIpGroup(long bits) {
        return bits >>> 23 == IPV4_GROUPS >>> 23 || bits >>> 32 == IPV6_GROUPS >>> 32;
    }

    public byte[] toBytes() {
        return Arrays.copyOfRange(ByteBuffer.allocate(Long.BYTES).putLong(bits).array(), 2, Long.BYTES);
    }

    @Override
    public String toString() {
        return HexFormat.ofDelimiter(":").formatHex(toBytes());
    }
}
