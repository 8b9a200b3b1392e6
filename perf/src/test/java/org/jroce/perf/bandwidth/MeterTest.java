package org.jroce.perf.bandwidth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jroce.perf.control.Report;
import org.junit.jupiter.api.Test;

class MeterTest {
    private long nowNs;

    @Property(seed = "1", tries = 200)
    void thePeakIsTheBestSpanFromAnyPostToAnyLaterCompletion(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int messages = 1 + random.nextInt(60);
        CountedMeter meter = new CountedMeter(messages, 1, () -> nowNs);
        List<Long> posts = new ArrayList<>();
        List<Long> completions = new ArrayList<>();
        while (completions.size() < messages) {
            nowNs += 1 + random.nextInt(1 << random.nextInt(12));
            if (posts.size() == completions.size() || (posts.size() < messages && random.nextBoolean())) {
                posts.add(nowNs);
                meter.onPosting();
            } else {
                completions.add(nowNs);
                meter.onCompleted();
            }
        }
        double peak = 0;
        for (int i = 0; i < messages; i++) {
            for (int j = i; j < messages; j++) {
                peak = Math.max(peak, 100e9 * (j - i + 1) / (completions.get(j) - posts.get(i)));
            }
        }
        Report report = meter.report(100);
        assertThat(report.peakBytesPerSecond()).isCloseTo(peak, withinPercentage(1e-6));
        assertThat(report.averageBytesPerSecond())
                .isCloseTo(100e9 * messages / (nowNs - posts.get(0)), withinPercentage(1e-6));
    }

    @Test
    void aTimedRunLeavesOutAQuarterAtEachEnd() {
        TimedMeter meter = new TimedMeter(Duration.ofSeconds(9), () -> nowNs);
        for (; !meter.isOver(nowNs); nowNs += 100_000_000) {
            meter.onCompleted();
        }
        assertThat(meter.report(8)).isEqualTo(new Report(8, 50, 0, 10));
    }
}
