package org.jroce.perf.run;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jroce.verbs.Device;

/** Tracks when payload last moved. Reading the counters allocates, so they are read only every 50 ms. */
final class ProgressMonitor {
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Device device;
    private final ToLongFunction<Map<String, Long>> byteCount;
    private long bytes;
    private long checkedNs = System.nanoTime();
    private long movedAfterNs = checkedNs;

    ProgressMonitor(Device device, ToLongFunction<Map<String, Long>> byteCount) {
        this.device = device;
        this.byteCount = byteCount;
        this.bytes = byteCount.applyAsLong(device.counters());
    }

    /** The latest time after which payload is known to have moved. */
    long movedAfterNs(long nowNs) {
        if (nowNs - checkedNs >= INTERVAL_NS) {
            long latest = byteCount.applyAsLong(device.counters());
            movedAfterNs = latest == bytes ? movedAfterNs : checkedNs;
            bytes = latest;
            checkedNs = nowNs;
        }
        return movedAfterNs;
    }
}
