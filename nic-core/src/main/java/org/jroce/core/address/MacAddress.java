package org.jroce.core.address;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/** A 48-bit Ethernet address, held in the low bits of a long. */
public record MacAddress(long bits) {
    public static final int LENGTH = 6;
    public static final MacAddress ZERO = new MacAddress(0);

    public static MacAddress of(byte[] bytes) {
        return new MacAddress(new BigInteger(1, bytes, 0, LENGTH).longValue());
    }

    public byte[] toBytes() {
        return Arrays.copyOfRange(ByteBuffer.allocate(Long.BYTES).putLong(bits).array(), 2, Long.BYTES);
    }

    @Override
    public String toString() {
        return HexFormat.ofDelimiter(":").formatHex(toBytes());
    }
}
