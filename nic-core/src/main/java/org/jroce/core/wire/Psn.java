package org.jroce.core.wire;

/** Packet sequence numbers. They have 24 bits and wrap, so all arithmetic on them is done here. */
public final class Psn {
    public static final int MAX = 0xFF_FFFF;

    private Psn() {}

    /** The PSN of a count of packets that does not wrap. */
    public static int of(long sequence) {
        return (int) sequence & MAX;
    }

    public static int add(int psn, int packets) {
        return (psn + packets) & MAX;
    }

    public static int next(int psn) {
        return add(psn, 1);
    }

    public static int previous(int psn) {
        return add(psn, -1);
    }

    /** The steps forward from one PSN to another; negative when {@code to} lies in the half of the circle behind. */
    public static int distance(int from, int to) {
        return (to - from) << 8 >> 8;
    }

    public static boolean isBefore(int psn, int other) {
        return distance(other, psn) < 0;
    }

    /** Whether {@code psn} is met on the way from {@code first} up to, but not including, {@code end}. */
    public static boolean isWithin(int psn, int first, int end) {
        return ((psn - first) & MAX) < ((end - first) & MAX);
    }
}
