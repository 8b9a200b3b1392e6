package org.jroce.core.units;

/** Time is a {@code long} of nanoseconds that counts up from zero, in real and in virtual runs alike. */
public final class Time {
    /** The deadline of something that is not going to happen. */
    public static final long NEVER = Long.MAX_VALUE;

    public static final long MICROSECOND_NS = 1_000;
    public static final long MILLISECOND_NS = 1_000_000;
    public static final long SECOND_NS = 1_000_000_000;

    private Time() {}
}
