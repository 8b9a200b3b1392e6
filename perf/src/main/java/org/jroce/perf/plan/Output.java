package org.jroce.perf.plan;

import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is reported, and where.
 *
 * @param only one figure to print in place of the table; null for the table
 */
public record Output(
        boolean gigabits,
        Set<Extra> extras,
        @Nullable Figure only,
        @Nullable Path json,
        @Nullable Path hlog) {
    /** What can be shown besides the table. */
    public enum Extra {
        PEAK,
        LIVE_LINE,
        COUNTERS,
        SORTED_SAMPLES,
        SAMPLES_IN_ORDER
    }

    /** The values of perftest's {@code --output}. */
    public enum Figure {
        BANDWIDTH,
        MESSAGE_RATE,
        LATENCY
    }

    public static Output plain(boolean gigabits) {
        return new Output(gigabits, Set.of(Extra.PEAK), null, null, null);
    }

    public boolean shows(Extra extra) {
        return extras.contains(extra);
    }

    /** The bytes per second in one unit of the table. perftest's MB is 2^20 bytes. */
    public double unitBytes() {
        return gigabits ? 1e9 / 8 : 1 << 20;
    }
}
