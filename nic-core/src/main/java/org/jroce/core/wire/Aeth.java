package org.jroce.core.wire;

/** The ACK extended transport header: a {@link Syndrome} and the count of messages completed (MSN). */
public final class Aeth extends Header {
    public static final int LENGTH = 4;

    private static final int SYNDROME = 0;
    private static final int MSN = 1;

    public int syndrome() {
        return get8(SYNDROME);
    }

    public int msn() {
        return get24(MSN);
    }

    public void write(int syndrome, int msn) {
        put8(SYNDROME, syndrome);
        put24(MSN, msn);
    }

    @Override
    public String toString() {
        return describe(LENGTH, () -> "AETH " + Syndrome.describe(syndrome()) + " MSN " + msn());
    }
}
