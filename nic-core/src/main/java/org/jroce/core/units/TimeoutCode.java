package org.jroce.core.units;

/** InfiniBand gives a timeout as a code of five bits, which stands for 4.096 us times two to that power. */
public final class TimeoutCode {
    private static final int MAX_CODE = 31;
    private static final long UNIT_NS = 4096;

    private TimeoutCode() {}

    public static long toNs(int code) {
        return UNIT_NS << code;
    }

    /** Rounds a time up. The result is never 0, which for an ACK timeout would mean none. */
    public static int atLeast(long timeNs) {
        int code = 1;
        while (code < MAX_CODE && toNs(code) < timeNs) {
            code++;
        }
        return code;
    }
}
