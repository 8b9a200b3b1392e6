package org.jroce.perf.plan;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is reported, and where.
 *
 * @param only one figure to print in place of the table; null for the table
 * @param watchedCounters the counters to print after each row, by their paths under a port's folder in sysfs
 * @param cyclesPerUs the processor's clock, for latencies in cycles; 0 for microseconds
 * @param numaNode the NUMA node that the user chose, if any
 */
public record Output(
        boolean gigabits,
        Set<Extra> extras,
        @Nullable Figure only,
        @Nullable Path json,
        @Nullable Path hlog,
        @Nullable Path timeline,
        List<String> watchedCounters,
        Minimum minimum,
        double cyclesPerUs,
        @Nullable Integer numaNode) {
    /** The rates that a run must reach to pass. The bandwidth is in the table's unit. */
    public record Minimum(double bandwidth, double megaMessagesPerSecond) {
        public static final Minimum NONE = new Minimum(0, 0);
    }

    /** What can be shown besides the table. */
    public enum Extra {
        PEAK,
        LIVE_LINE,
        /** Standard error goes elsewhere than the table, or to a terminal. */
        LIVE_LINE_AMONG_ROWS,
        COUNTERS,
        SORTED_SAMPLES,
        SAMPLES_IN_ORDER,
        CPU_UTILISATION,
        EACH_DIRECTION,
        VALIDATION_LAYOUT,
        /** The engine writes to standard error during the run. */
        TRACE,
        /** Nothing is shown that perftest would not show. */
        STOCK_ONLY
    }

    /** The values of perftest's {@code --output}. */
    public enum Figure {
        BANDWIDTH,
        MESSAGE_RATE,
        LATENCY
    }

    public boolean shows(Extra extra) {
        return extras.contains(extra);
    }

    public boolean isStock() {
        return shows(Extra.STOCK_ONLY);
    }

    /** The nanoseconds in one unit of latency in the table. */
    public double unitNs() {
        return cyclesPerUs == 0 ? 1e3 : 1e3 / cyclesPerUs;
    }

    /** The bytes per second in one unit of the table. perftest's MB is 2^20 bytes. */
    public double unitBytes() {
        return gigabits ? 1e9 / 8 : 1 << 20;
    }
}
