package org.jroce.fabric.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.HdrHistogram.Histogram;
import org.jroce.fabric.result.MessageLatency;

class LatenciesTest {
    @Property(seed = "1", tries = 100)
    void theFiguresAreThoseOfAHistogram(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Latencies> flows = List.of(new Latencies(), new Latencies());
        Histogram all = new Histogram(3);
        random.longs(random.nextInt(1, 2001), 0, 1L << random.nextInt(4, 30)).forEach(ns -> {
            flows.get((int) (ns % 2)).add(ns);
            all.recordValue(ns);
        });
        assertThat(Latencies.summaryOf(flows.stream()))
                .isEqualTo(new MessageLatency(
                        all.getTotalCount(),
                        all.getMean() / 1e3,
                        all.getValueAtPercentile(50) / 1e3,
                        all.getValueAtPercentile(99) / 1e3,
                        all.getValueAtPercentile(99.9) / 1e3,
                        all.getMaxValue() / 1e3));
    }
}
