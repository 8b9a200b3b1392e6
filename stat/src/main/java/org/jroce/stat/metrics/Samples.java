package org.jroce.stat.metrics;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jroce.core.observe.Counter;

/**
 * The values of one scrape. Each name gets {@code jroce_} in front, and a counter's gets {@code _total} behind. Labels
 * are given as a name, its value, the next name and so on. No name may be given twice with the same labels.
 */
public final class Samples {
    static final String PREFIX = "jroce_";

    private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();
    private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
    private final List<MetricSnapshot> histograms = new ArrayList<>();

    Samples() {}

    /** A value that never falls. */
    public void counter(String name, String help, double value, String... labels) {
        counters.computeIfAbsent(
                        name,
                        any -> CounterSnapshot.builder().name(PREFIX + name).help(help))
                .dataPoint(CounterDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .value(value)
                        .build());
    }

    public void gauge(String name, String help, double value, String... labels) {
        gauges.computeIfAbsent(
                        name, any -> GaugeSnapshot.builder().name(PREFIX + name).help(help))
                .dataPoint(GaugeDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .value(value)
                        .build());
    }

    /** A NIC's counters, as {@code Device.counters} gives them. A name that this release does not know is left out. */
    public void nicCounters(String device, Map<String, Long> values) {
        for (Counter each : Counter.values()) {
            Long value = values.get(each.label());
            if (value != null) {
                counter(each.label(), each.meaning(), (double) value, "device", device);
            }
        }
    }

    /** @param counts for each bucket alone, without those below it */
    void histogram(String name, String help, double[] upperBounds, long[] counts, double sum) {
        histograms.add(HistogramSnapshot.builder()
                .name(PREFIX + name)
                .help(help)
                .dataPoint(HistogramDataPointSnapshot.builder()
                        .classicHistogramBuckets(ClassicHistogramBuckets.of(upperBounds, counts))
                        .sum(sum)
                        .build())
                .build());
    }

    MetricSnapshots toSnapshots() {
        List<MetricSnapshot> all = new ArrayList<>(histograms);
        counters.values().forEach(counter -> all.add(counter.build()));
        gauges.values().forEach(gauge -> all.add(gauge.build()));
        return new MetricSnapshots(all);
    }
}
