package org.jroce.core.wire;

import org.jroce.core.units.Units;

/**
 * In-band telemetry: the state of one switch port at the moment when a packet left it.
 *
 * <pre>
 * byte 0-3    the switch's clock in nanoseconds, modulo 2^32
 *      4-7    the bytes that the port has sent, with preambles and gaps, modulo 2^32
 *      8-9    the bytes in the packet's queue, behind the packet
 *      10-11  the port's rate in kb/s
 * </pre>
 *
 * <p>The last two fields hold an exponent of 5 bits and then a mantissa of 11, and mean mantissa * 2^exponent.
 */
public final class HopRecord extends Header {
    public static final int LENGTH = 12;

    private static final int TIME = 0;
    private static final int SENT = 4;
    private static final int QUEUE = 8;
    private static final int RATE = 10;
    private static final int MANTISSA_BITS = 11;

    public int timeNs() {
        return get32(TIME);
    }

    public int sentBytes() {
        return get32(SENT);
    }

    public long queueBytes() {
        return expand(get16(QUEUE));
    }

    public double rateBps() {
        return 1000.0 * expand(get16(RATE));
    }

    public void write(long timeNs, long sentBytes, long queueBytes, double rateBps) {
        put32(TIME, (int) timeNs);
        put32(SENT, (int) sentBytes);
        put16(QUEUE, compress(queueBytes));
        put16(RATE, compress((long) (rateBps / 1000)));
    }

    private static int compress(long value) {
        int exponent = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(value) - MANTISSA_BITS);
        return (int) Math.min(0xFFFF, (long) exponent << MANTISSA_BITS | value >>> exponent);
    }

    private static long expand(int field) {
        return (field & ((1L << MANTISSA_BITS) - 1)) << (field >>> MANTISSA_BITS);
    }

    @Override
    public String toString() {
        return describe(
                LENGTH, () -> "queue " + Units.formatBytes(queueBytes()) + " at " + Units.formatRate(rateBps()));
    }
}
