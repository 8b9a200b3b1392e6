package org.jroce.fabric.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.document.Entry;
import org.junit.jupiter.api.Test;

/** Means, intervals and the choice of the best point, on figures that are made up. */
class SweepTest {
    private static RunFigures figures(String json) {
        try {
            return new RunFigures(1, (ObjectNode) new ObjectMapper().readTree(json.replace('\'', '"')));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each seed is "goodput fairness latency", and then perhaps a number of stalled flows. */
    private static SeedMeans point(String... seeds) {
        return SeedMeans.of(Stream.of(seeds)
                .map(seed -> figures("""
                        {'pause_frames': 0, 'drops': 0, 'total': {'goodput_gbps': %s, 'jain_index': %s,
                         'latency': {'p99_us': %s}, 'stalled_flows': %s, 'failed_flows': 0}}
                        """.formatted((Object[]) (seed + " 0").split(" ", -1))))
                .toList());
    }

    private static Sweep sweep(SeedMeans... points) {
        return Sweep.of(
                IntStream.range(0, points.length)
                        .mapToObj(i -> Sweep.Point.of(
                                new Variant("", Map.of("key", "value" + i), Entry.emptyMapping("", "")),
                                points[i],
                                true))
                        .toList(),
                0);
    }

    @Test
    void anIntervalIsStudents() {
        // The standard error is the root of 2.5 / 5, and the tables give 2.776 for four degrees of freedom.
        MeanInterval interval = MeanInterval.of(1, 2, 3, 4, 5);
        assertThat(interval.mean()).isEqualTo(3);
        assertThat(interval.low()).isCloseTo(3 - 2.776 * Math.sqrt(0.5), within(1e-3));
        assertThat(interval.high()).isCloseTo(3 + 2.776 * Math.sqrt(0.5), within(1e-3));
        assertThat(MeanInterval.of(0.1, 0.1, 0.1)).isEqualTo(new MeanInterval(0.1, 0.1, 0.1, 3));
        assertThat(MeanInterval.of(7)).isEqualTo(new MeanInterval(7, null, null, 1));
    }

    @Test
    void aNullIsLeftOutAndAMissingCountIsZero() {
        SeedMeans means = SeedMeans.of(List.of(
                figures("{'done': null, 'never': null, 'drops': {}, 'list': []}"),
                figures("{'done': 4, 'never': null, 'drops': {'full': 6}, 'list': [{'name': 'a', 'p99': 2}]}")));
        assertThat(means.at("/done")).isEqualTo(MeanInterval.of(4));
        assertThat(means.at("/never")).isNull();
        assertThat(means.at("/drops/full")).isEqualTo(MeanInterval.of(0, 6));
        assertThat(means.at("/list/0/p99")).isEqualTo(MeanInterval.of(2));
        assertThat(means.tree().at("/list/0/name").asText()).isEqualTo("a");
    }

    @Test
    void aLuckySeedDoesNotWinAndAWideIntervalIsPointedOut() {
        Sweep sweep = sweep(
                point("10 1 5", "10 1 30", "10 1 31"),
                point("10 1 10", "10 1 11", "10 1 12"),
                point("10 1 20", "10 1 21", "10 1 22"),
                point("5 1 11", "5 1 11", "5 1 11"));
        assertThat(sweep.best()).isOne();
        assertThat(sweep.points().get(0).latencyP99Us()).isEqualTo(22);
        assertThat(sweep.overlapping()).containsExactly(0);
    }

    @Test
    void anUnfairPointLosesToAFairOneWithMoreLatency() {
        Sweep sweep = sweep(point("10 0.95 9"), point("9.8 0.98 10"), point("9.8 1 11"), point("9.8 0.999 12"));
        assertThat(sweep.best()).isOne();
        assertThat(sweep.points()).map(Sweep.Point::pareto).containsExactly(true, true, true, false);
        assertThat(sweep.overlapping()).isEmpty();
    }

    @Test
    void fairnessDoesNotMakeUpForAnIdleLink() {
        assertThat(sweep(point("2 1 5"), point("10 0.7 9")).best()).isOne();
    }

    @Test
    void oneBadSeedCountsAgainstAPoint() {
        Sweep stalls = sweep(point("10 1 5", "10 1 5 1", "10 1 5"), point("8 1 9", "8 1 9", "8 1 9"));
        assertThat(stalls.best()).isOne();
        assertThat(stalls.points()).map(Sweep.Point::brokenFlows).containsExactly(1, 0);
        assertThat(sweep(point("10 1 5", "10 1 null"), point("10 1 9", "10 1 9"))
                        .best())
                .isOne();
    }
}
