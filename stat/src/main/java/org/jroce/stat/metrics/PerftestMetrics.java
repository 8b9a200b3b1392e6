package org.jroce.stat.metrics;

import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jroce.perf.measure.LatencyBuckets;
import org.jroce.perf.measure.Tally;

/** The tests of a perftest command. A client has no series of its own, because a server can have any number of them. */
public record PerftestMetrics(Tally tally) implements Consumer<Samples> {
    @Override
    public void accept(Samples samples) {
        Tally.Sums sums = tally.sums();
        samples.counter("perftest_payload_bytes", "payload bytes of both directions", (double) sums.payloadBytes());
        samples.counter("perftest_messages", "messages of both directions", (double) sums.messages());
        samples.gauge("perftest_running_tests", "tests that are connected now", sums.running());
        sums.outcomes()
                .forEach((outcome, count) -> samples.counter(
                        "perftest_tests",
                        "tests that have ended",
                        (double) count,
                        "outcome",
                        outcome.name().toLowerCase(Locale.ROOT)));
        LatencyBuckets latencies = tally.latencies();
        long[] counts = latencies.counts();
        if (LongStream.of(counts).sum() > 0) {
            samples.histogram(
                    "perftest_latency_seconds",
                    "the samples of latency tests",
                    LatencyBuckets.upperBoundsSeconds(),
                    counts,
                    latencies.sumNs() / 1e9);
        }
    }
}
