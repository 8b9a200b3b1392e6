package org.jroce.perf.plan;

/**
 * How long each message size runs.
 *
 * @param iterations messages per QP of a counted run
 * @param seconds the length of a timed run, or the time between the rows of an endless one
 * @param marginSeconds left unmeasured at each end of a timed run
 */
public record RunLength(Limit limit, long iterations, int seconds, int marginSeconds) {
    public static final long MAX_ITERATIONS = 1L << 32;
    public static final int DEFAULT_SECONDS = 5;

    /** Whether a count, a time or the user ends the run. */
    public enum Limit {
        COUNTED,
        TIMED,
        ENDLESS
    }

    public RunLength {
        if (iterations < 1 || iterations > MAX_ITERATIONS || seconds < 1) {
            throw new IllegalArgumentException("a run needs at least one message and one second");
        }
        if (marginSeconds < 0 || 2L * marginSeconds >= seconds) {
            throw new IllegalArgumentException("-f must be less than half of -D, or nothing is left to measure");
        }
    }

    public static RunLength counted(long iterations) {
        return new RunLength(Limit.COUNTED, iterations, DEFAULT_SECONDS, 0);
    }

    public long messagesPerQp() {
        return limit == Limit.COUNTED ? iterations : Long.MAX_VALUE;
    }

    /** Returns the flag that selects this length. */
    @Override
    public String toString() {
        return switch (limit) {
            case COUNTED -> "-n " + iterations;
            case TIMED -> "-D " + seconds;
            case ENDLESS -> "--run_infinitely";
        };
    }
}
