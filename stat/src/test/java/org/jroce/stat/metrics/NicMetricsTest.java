package org.jroce.stat.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jroce.verbs.internal.stat.DeviceSummary;
import org.junit.jupiter.api.Test;

class NicMetricsTest {
    private final NicMetrics nic = new NicMetrics("wire0");

    @Test
    void devicesAreAddedUpAndAClosedOneKeepsItsPart() {
        AtomicReference<DeviceSummary> first = new AtomicReference<>(device(0, 8e6, false));
        nic.add(first::get);
        nic.add(() -> device(5, 24e6, false));
        first.set(device(10, 8e6, false));

        assertThat(scrape())
                .containsEntry("tx_packets", 15.0)
                .containsEntry("link_downed", 1.0)
                .containsEntry("queue_pairs", 4.0)
                .containsEntry("dcqcn_min_rate_bytes_per_second", 1e6)
                .containsEntry("dcqcn_mean_rate_bytes_per_second", 2e6);
        first.set(device(12, 8e6, true));
        assertThat(scrape()).containsEntry("tx_packets", 17.0);
        first.set(null); // It must not be asked again.
        assertThat(scrape()).containsEntry("tx_packets", 17.0).containsEntry("queue_pairs", 2.0);
    }

    /** Each device that has been running has seen the same loss of the carrier. */
    private static DeviceSummary device(long packets, double rateBps, boolean isClosed) {
        return new DeviceSummary(
                Map.of("tx_packets", packets, "link_downed", Math.min(1, packets)),
                Map.of("RTS", 2),
                1,
                rateBps,
                rateBps,
                0.5,
                isClosed);
    }

    private Map<String, Double> scrape() {
        Samples samples = new Samples();
        nic.addTo(samples);
        Map<String, Double> values = new HashMap<>();
        for (MetricSnapshot metric : samples.toSnapshots()) {
            values.put(
                    metric.getMetadata().getName().substring(Samples.PREFIX.length()),
                    metric instanceof CounterSnapshot counter
                            ? counter.getDataPoints().get(0).getValue()
                            : ((GaugeSnapshot) metric).getDataPoints().get(0).getValue());
        }
        return values;
    }
}
