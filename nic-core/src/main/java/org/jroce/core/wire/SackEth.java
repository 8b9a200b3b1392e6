package org.jroce.core.wire;

/**
 * The selective ACK header of jroce's feedback packet, which follows its {@link Jeth}.
 *
 * <pre>
 * byte 0-3  the next sequence number that is expected
 *      4-5  the packets that have arrived, modulo 2^16
 *      6-7  how many of them were marked CE, modulo 2^16
 * </pre>
 *
 * <p>The payload is a bitmap of the later packets that have arrived, in words of 64 bits. The first word's least
 * significant bit stands for the expected number rounded down to a multiple of 64.
 */
public final class SackEth extends Header {
    public static final int LENGTH = 8;

    private static final int EXPECTED = 0;
    private static final int ARRIVED = 4;
    private static final int MARKED = 6;

    /** The sequence number of the bitmap's first bit. */
    public static int bitmapStart(int expectedSequence) {
        return expectedSequence & -Long.SIZE;
    }

    public int expectedSequence() {
        return get32(EXPECTED);
    }

    public int arrivedPackets() {
        return get16(ARRIVED);
    }

    public int markedPackets() {
        return get16(MARKED);
    }

    public long bitmapWord(int index) {
        return get64(LENGTH + index * Long.BYTES);
    }

    public void bitmapWord(int index, long bits) {
        put64(LENGTH + index * Long.BYTES, bits);
    }

    public void write(int expectedSequence, int arrivedPackets, int markedPackets) {
        put32(EXPECTED, expectedSequence);
        put16(ARRIVED, arrivedPackets);
        put16(MARKED, markedPackets);
    }

    @Override
    public String toString() {
        return describe(LENGTH, () -> "SACK expects " + Integer.toUnsignedString(expectedSequence()));
    }
}
