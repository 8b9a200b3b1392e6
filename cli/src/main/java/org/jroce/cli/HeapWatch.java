package org.jroce.cli;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jroce.core.units.Time;

/**
 * Notices a heap so full that Java does little but collect it. A collector goes on like that for as long as each
 * collection frees a little.
 */
final class HeapWatch {
    private static final long SHORTEST_WINDOW_MS = 5000;

    /** A large heap takes long to collect even once, which is no sign of trouble. */
    private static final long FEWEST_COLLECTIONS = 5;

    private static final double MOST_SHARE_OF_TIME = 0.9;

    /** The collections of the whole heap so far, and the time that they took. */
    record HeapSample(long nowMs, long collections, long collectingMs) {}

    private HeapSample windowStart;

    HeapWatch(HeapSample first) {
        this.windowStart = first;
    }

    static void start(Runnable onFullHeap) {
        Thread thread = new Thread(() -> watch(onFullHeap), "heap-watch");
        thread.setDaemon(true);
        thread.start();
    }

    boolean isHopeless(HeapSample sample) {
        long lengthMs = sample.nowMs - windowStart.nowMs;
        if (lengthMs < SHORTEST_WINDOW_MS) {
            return false;
        }
        if (sample.collectingMs - windowStart.collectingMs < MOST_SHARE_OF_TIME * lengthMs) {
            windowStart = sample;
        }
        return sample.collections - windowStart.collections >= FEWEST_COLLECTIONS;
    }

    private static void watch(Runnable onFullHeap) {
        Runtime runtime = Runtime.getRuntime();
        // Most runs never come near the limit, and are spared the loading of the management classes.
        do {
            LockSupport.parkNanos(Time.SECOND_NS);
        } while (runtime.totalMemory() < runtime.maxMemory() / 4 * 3);
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> collector.getName().contains("MarkSweep"))
                .toList();
        HeapWatch watch = new HeapWatch(sample(collectors));
        while (!watch.isHopeless(sample(collectors))) {
            LockSupport.parkNanos(Time.SECOND_NS);
        }
        onFullHeap.run();
    }

    private static HeapSample sample(List<GarbageCollectorMXBean> collectors) {
        long collections = 0;
        long collectingMs = 0;
        for (GarbageCollectorMXBean collector : collectors) {
            collections += collector.getCollectionCount();
            collectingMs += collector.getCollectionTime();
        }
        return new HeapSample(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), collections, collectingMs);
    }
}
