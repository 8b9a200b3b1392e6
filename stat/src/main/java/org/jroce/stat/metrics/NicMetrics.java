package org.jroce.stat.metrics;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jroce.perf.CounterSums;
import org.jroce.verbs.internal.stat.DeviceSummary;

/**
 * The devices of one name, as if they were one NIC that is never closed. No QP has a series of its own, because a long
 * run can use any number of QPs.
 */
final class NicMetrics {
    private final String name;
    private final Map<String, Long> totals = new HashMap<>();

    /** Each open device, with its counters as far as they are in the totals. */
    private final Map<Supplier<DeviceSummary>, Map<String, Long>> open = new HashMap<>();

    NicMetrics(String name) {
        this.name = name;
    }

    synchronized void add(Supplier<DeviceSummary> device) {
        update(); // This lets go of the closed devices, also if nobody scrapes.
        open.put(device, Map.of());
    }

    private List<DeviceSummary> update() {
        List<DeviceSummary> summaries = new ArrayList<>();
        List<Map<String, Long>> increases = new ArrayList<>();
        for (Supplier<DeviceSummary> device : List.copyOf(open.keySet())) {
            DeviceSummary summary = device.get();
            Map<String, Long> before = summary.isClosed() ? open.remove(device) : open.put(device, summary.counters());
            increases.add(CounterSums.since(requireNonNull(before), summary.counters()));
            summaries.add(summary);
        }
        CounterSums.total(increases).forEach((counter, increase) -> totals.merge(counter, increase, Long::sum));
        return summaries;
    }

    synchronized void addTo(Samples samples) {
        List<DeviceSummary> devices = update();
        samples.nicCounters(name, totals);
        Map<String, Integer> states = new HashMap<>();
        devices.forEach(
                device -> device.queuePairs().forEach((state, count) -> states.merge(state, count, Integer::sum)));
        states.forEach((state, count) -> samples.gauge(
                "queue_pairs", "QPs in each state", count, "device", name, "state", state.toLowerCase(Locale.ROOT)));
        addDcqcn(samples, devices);
    }

    private void addDcqcn(Samples samples, List<DeviceSummary> devices) {
        int limited =
                devices.stream().mapToInt(DeviceSummary::limitedQueuePairs).sum();
        samples.gauge("dcqcn_limited_queue_pairs", "QPs whose rate DCQCN limits", limited, "device", name);
        samples.gauge(
                "dcqcn_max_alpha",
                "the greatest alpha among the limited QPs",
                devices.stream().mapToDouble(DeviceSummary::greatestAlpha).max().orElse(0),
                "device",
                name);
        if (limited > 0) {
            samples.gauge(
                    "dcqcn_min_rate_bytes_per_second",
                    "the lowest rate among the limited QPs",
                    devices.stream()
                                    .mapToDouble(DeviceSummary::leastRateBps)
                                    .min()
                                    .orElseThrow()
                            / Byte.SIZE,
                    "device",
                    name);
            samples.gauge(
                    "dcqcn_mean_rate_bytes_per_second",
                    "the mean rate of the limited QPs",
                    devices.stream().mapToDouble(DeviceSummary::totalRateBps).sum() / limited / Byte.SIZE,
                    "device",
                    name);
        }
    }
}
