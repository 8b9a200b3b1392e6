package org.jroce.perf.run;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Tracks when payload last moved. Reading the counters allocates, so they are read only every 50 ms. */
final class ProgressMonitor {
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Supplier<Map<String, Long>> counters;
    private final ToLongFunction<Map<String, Long>> byteCount;
    private long bytes;
    private long checkedNs = System.nanoTime();
    private long movedAfterNs = checkedNs;

    ProgressMonitor(Supplier<Map<String, Long>> counters, ToLongFunction<Map<String, Long>> byteCount) {
        this.counters = counters;
        this.byteCount = byteCount;
        this.bytes = byteCount.applyAsLong(counters.get());
    }

    /** The latest time after which payload is known to have moved. */
    long movedAfterNs(long nowNs) {
        if (nowNs - checkedNs >= INTERVAL_NS) {
            long latest = byteCount.applyAsLong(counters.get());
            movedAfterNs = latest == bytes ? movedAfterNs : checkedNs;
            bytes = latest;
            checkedNs = nowNs;
        }
        return movedAfterNs;
    }
}
