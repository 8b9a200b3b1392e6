package org.jroce.perf.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jroce.perf.plan.RunLength;
import org.junit.jupiter.api.Test;

class MeterTest {
    private long nowNs;

    @Property(seed = "1", tries = 200)
    void thePeakIsTheBestSpanFromAnyPostToAnyLaterCompletion(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int messages = 6 * (1 + random.nextInt(10));
        int engines = 1 + random.nextInt(3);
        List<CountedMeter> meters = Stream.generate(
                        () -> new CountedMeter(messages / engines, 1, true, Double.POSITIVE_INFINITY, () -> nowNs))
                .limit(engines)
                .toList();
        List<Long> posts = new ArrayList<>();
        List<Long> completions = new ArrayList<>();
        while (completions.size() < messages) {
            nowNs += 1 + random.nextInt(1 << random.nextInt(12));
            if (posts.size() == completions.size() || (posts.size() < messages && random.nextBoolean())) {
                meters.get(posts.size() % engines).onPosting();
                posts.add(nowNs);
            } else {
                meters.get(completions.size() % engines).onCompleted(1);
                completions.add(nowNs);
            }
        }
        double peak = 0;
        for (int i = 0; i < messages; i++) {
            for (int j = i; j < messages; j++) {
                peak = Math.max(peak, 100e9 * (j - i + 1) / (completions.get(j) - posts.get(i)));
            }
        }
        Bandwidth report = CountedMeter.report(meters, 100);
        assertThat(report.peakBytesPerSecond()).isCloseTo(peak, withinPercentage(1e-6));
        assertThat(report.averageBytesPerSecond())
                .isCloseTo(100e9 * messages / (nowNs - posts.get(0)), withinPercentage(1e-6));
    }

    @Test
    void latencyColumnsLeaveOutTheLargestSamplesAndTheTrueMaximumDoesNot() {
        LatencyMeter meter = new LatencyMeter(RunLength.counted(1001), () -> nowNs);
        meter.start();
        for (int i = 1; i <= 1000; i++) {
            meter.record(i == 1000 ? 5_000_000 : i * 1000L, nowNs);
        }
        Latency result = meter.report(2);
        Latency.Columns columns = result.columns();
        assertThat(List.of(columns.min(), columns.max(), columns.typical(), columns.average()))
                .containsExactly(1000.0, 999_000.0, 499_500.0, 499_500.0);
        assertThat(List.of(columns.p99(), columns.p999())).containsExactly(990_000.0, 999_000.0);
        assertThat(columns.deviation()).isCloseTo(1000 * Math.sqrt((998.0 * 998 - 1) / 12), withinPercentage(1e-6));
        assertThat(result.maxNs()).isEqualTo(5_000_000);
        assertThat(result.percentilesNs().get("90")).isCloseTo(901_000, withinPercentage(0.1));
    }

    @Test
    void aScheduleMakesUpForAStallUpToItsLimitAndKeepsBurstsTogether() {
        Schedule schedule = new Schedule(1000, 2, 10_000_000, 0);
        List<Long> dueMs = new ArrayList<>();
        for (long sentMs : new long[] {0, 0, 9, 9, 9, 9, 36, 36, 36}) {
            dueMs.add(schedule.dueNs() / 1_000_000);
            schedule.onSent(1, sentMs * 1_000_000);
        }
        assertThat(dueMs).containsExactly(0L, 0L, 2L, 2L, 4L, 4L, 6L, 26L, 28L);
    }

    /** 30 bytes move each second, but 300 in the margins, and no message of 100 bytes is ever said to complete. */
    @Test
    void aTimedRunCountsTheBytesBetweenItsMargins() {
        long[] bytes = {1000};
        TimedMeter meter = new TimedMeter(new RunLength(RunLength.Limit.TIMED, 1, 9, 2), () -> nowNs, () -> bytes[0]);
        meter.onFirstPacket();
        for (; !meter.period().isOver(nowNs); nowNs += 100_000_000) {
            meter.advanceTo(nowNs);
            bytes[0] += meter.period().isMeasuring(nowNs) ? 3 : 30;
        }
        assertThat(meter.report(100)).isEqualTo(new Bandwidth(100, 1, 0, 0.3));
    }

    /** Eight QPs take turns, so their one message each ends within the last eight of 800 packets. */
    @Test
    void aReceiverTimesItsMessagesFromTheFirstPacket() {
        ArrivalMeter meter = new ArrivalMeter(1000, () -> nowNs);
        meter.onFirstPacket();
        for (nowNs = 792_000; nowNs < 800_000; nowNs += 1000) {
            meter.onCompleted(1);
        }
        assertThat(ArrivalMeter.report(List.of(meter), 100_000).averageBytesPerSecond())
                .isCloseTo(1e9, withinPercentage(1e-6));
    }

    @Test
    void cpuUtilisationIsUserTimeOverUserAndIdleTime() {
        CpuTimes before = CpuTimes.parse("cpu  100 7 50 1000 9 0 3 0 0 0");
        assertThat(CpuTimes.parse("cpu  130 8 950 1090 9 0 3 0 0 0").percentSince(before))
                .isEqualTo(25);
    }
}
