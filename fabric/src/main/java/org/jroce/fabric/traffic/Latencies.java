package org.jroce.fabric.traffic;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.agrona.collections.Long2LongHashMap;
import org.jroce.fabric.result.MessageLatency;
import org.jspecify.annotations.Nullable;

/**
 * How long a flow's messages took, to three digits. There may be thousands of flows with a few messages each, so only
 * the buckets in use are kept. A whole histogram for each would take longer than the simulation.
 */
public final class Latencies {
    private static final int SIGNIFICANT_DIGITS = 3;

    /** This histogram records nothing. It is used only to find the bucket of a value. */
    private static final Histogram BUCKETS = new Histogram(SIGNIFICANT_DIGITS);

    private final Long2LongHashMap countsByNs = new Long2LongHashMap(-1);

    /** The figures that an HdrHistogram of them all would give. Null if there are none. */
    public static @Nullable MessageLatency summaryOf(Stream<Latencies> all) {
        NavigableMap<Long, Long> counts = new TreeMap<>();
        all.forEach(each -> each.countsByNs.forEachLong((ns, count) -> counts.merge(ns, count, Long::sum)));
        long messages = 0;
        double sumNs = 0;
        for (Map.Entry<Long, Long> bucket : counts.entrySet()) {
            messages += bucket.getValue();
            sumNs += BUCKETS.medianEquivalentValue(bucket.getKey()) * (double) bucket.getValue();
        }
        return messages == 0
                ? null
                : new MessageLatency(
                        messages,
                        sumNs / messages / 1e3,
                        percentileUs(counts, messages, 50),
                        percentileUs(counts, messages, 99),
                        percentileUs(counts, messages, 99.9),
                        BUCKETS.highestEquivalentValue(counts.lastKey()) / 1e3);
    }

    private static double percentileUs(NavigableMap<Long, Long> counts, long messages, double percent) {
        long left = (long) Math.ceil(Math.nextDown(percent) * messages / 100);
        long bucketNs = 0;
        for (Iterator<Map.Entry<Long, Long>> buckets = counts.entrySet().iterator(); left > 0; ) {
            Map.Entry<Long, Long> bucket = buckets.next();
            bucketNs = bucket.getKey();
            left -= bucket.getValue();
        }
        return BUCKETS.highestEquivalentValue(bucketNs) / 1e3;
    }

    /** From what {@link #toPairs} gave on another host. */
    @JsonCreator
    static Latencies ofPairs(long[] pairs) {
        Latencies latencies = new Latencies();
        for (int i = 0; i + 1 < pairs.length; i += 2) {
            latencies.countsByNs.put(pairs[i], pairs[i + 1]);
        }
        return latencies;
    }

    /** Each bucket's time, and then its count. */
    @JsonValue
    long[] toPairs() {
        LongStream.Builder pairs = LongStream.builder();
        countsByNs.forEachLong((ns, count) -> pairs.add(ns).add(count));
        return pairs.build().toArray();
    }

    void add(long ns) {
        long bucketNs = BUCKETS.lowestEquivalentValue(ns);
        countsByNs.put(bucketNs, countsByNs.getOrDefault(bucketNs, 0) + 1);
    }

    /** 0 if there are none. */
    long longestNs() {
        return countsByNs.keySet().stream()
                .mapToLong(BUCKETS::highestEquivalentValue)
                .max()
                .orElse(0);
    }

    void clear() {
        countsByNs.clear();
    }
}
