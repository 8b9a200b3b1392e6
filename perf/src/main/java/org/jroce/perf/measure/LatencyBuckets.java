package org.jroce.perf.measure;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Latency samples, counted in buckets that end at 1, 2, 4 and so on microseconds. Any thread may add and read. */
public final class LatencyBuckets {
    /** The last has no upper bound, and the one before ends at about a second. */
    private static final int BUCKETS = 22;

    private final AtomicLongArray counts = new AtomicLongArray(BUCKETS);
    private final AtomicLong sumNs = new AtomicLong();

    public static double[] upperBoundsSeconds() {
        return IntStream.range(0, BUCKETS)
                .mapToDouble(bucket -> bucket == BUCKETS - 1 ? Double.POSITIVE_INFINITY : (1 << bucket) / 1e6)
                .toArray();
    }

    public void record(long sampleNs) {
        int bucket = Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, sampleNs - 1) / 1000);
        counts.incrementAndGet(Math.min(bucket, BUCKETS - 1));
        sumNs.addAndGet(sampleNs);
    }

    public long[] counts() {
        return IntStream.range(0, BUCKETS).mapToLong(counts::get).toArray();
    }

    public long sumNs() {
        return sumNs.get();
    }
}
