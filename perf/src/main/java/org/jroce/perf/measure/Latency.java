package org.jroce.perf.measure;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * The result of a latency test at one size, in nanoseconds.
 *
 * @param iterations all of a counted run's, or those between a timed run's margins
 * @param perSecond iterations a second; 0 for a counted run
 * @param samples in the order in which they were taken; empty for a timed run
 * @param histogram of every sample but the first, which includes the time that the peer took to start
 */
public record Latency(int messageBytes, long iterations, double perSecond, LongBuffer samples, Histogram histogram) {
    /** perftest's columns. They leave out the largest sample altogether, and the second largest from all but max. */
    public record Columns(
            double min, double max, double typical, double average, double deviation, double p99, double p999) {
        /** The columns under their keys in perftest's JSON, in the order of its table. */
        public Map<String, Double> byName() {
            Map<String, Double> ns = new LinkedHashMap<>();
            ns.put("t_min", min);
            ns.put("t_max", max);
            ns.put("t_typical", typical);
            ns.put("t_avg", average);
            ns.put("t_stdev", deviation);
            ns.put("percentile_99", p99);
            ns.put("percentile_99.9", p999);
            return ns;
        }
    }

    public boolean isTimed() {
        return samples.limit() == 0;
    }

    public long[] inOrder() {
        long[] copy = new long[samples.limit()];
        samples.get(0, copy);
        return copy;
    }

    public long[] sorted() {
        long[] sorted = inOrder();
        Arrays.sort(sorted);
        return sorted;
    }

    public Columns columns() {
        long[] sorted = sorted();
        int kept = sorted.length - 2;
        double average = Arrays.stream(sorted, 0, kept).average().orElseThrow();
        double squares = Arrays.stream(sorted, 0, kept)
                .mapToDouble(ns -> (ns - average) * (ns - average))
                .sum();
        return new Columns(
                (double) sorted[0],
                (double) sorted[kept],
                (sorted[(kept - 1) / 2] + sorted[kept / 2]) / 2.0,
                average,
                Math.sqrt(squares / kept),
                (double) sorted[(int) Math.ceil(0.99 * kept)],
                (double) sorted[(int) Math.ceil(0.999 * kept)]);
    }

    public double averageNs() {
        return isTimed() ? histogram.getMean() : columns().average();
    }

    /** The percentiles that are reported, by their labels. */
    public Map<String, Long> percentilesNs() {
        Map<String, Long> values = new LinkedHashMap<>();
        for (String label : List.of("50", "90", "99", "99.9", "99.99", "99.999")) {
            values.put(label, Math.min(maxNs(), histogram.getValueAtPercentile(Double.parseDouble(label))));
        }
        return values;
    }

    /** The true maximum. That of a timed run is rounded up, by at most a thousandth. */
    public long maxNs() {
        return isTimed()
                ? histogram.getMaxValue()
                : IntStream.range(1, samples.limit())
                        .mapToLong(samples::get)
                        .max()
                        .orElseThrow();
    }
}
