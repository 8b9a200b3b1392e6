package org.jroce.fabric.traffic;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.agrona.collections.Long2LongHashMap;

/**
 * How long a flow's messages took, to three digits. There may be thousands of flows with a few messages each, so only
 * the buckets in use are kept, and a whole histogram is made when it is asked for.
 */
public final class Latencies {
    private static final int SIGNIFICANT_DIGITS = 3;

    /** This histogram records nothing. It is used only to find the bucket of a value. */
    private static final Histogram BUCKETS = new Histogram(SIGNIFICANT_DIGITS);

    private final Long2LongHashMap countsByNs = new Long2LongHashMap(-1);

    public static Histogram sumNs(Stream<Latencies> all) {
        Histogram sum = new Histogram(SIGNIFICANT_DIGITS);
        all.forEach(each -> each.countsByNs.forEachLong(sum::recordValueWithCount));
        return sum;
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
