package org.jroce.perf.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TallyTest {
    private final Tally tally = new Tally();

    @Test
    void theSumsNeverFall() {
        AtomicLong bytes = new AtomicLong(100);
        try (Tally.RunningTest test = tally.follow(() -> new Progress(0, 1, bytes.get(), 0, 0, 0))) {
            assertThat(tally.sums().payloadBytes()).isEqualTo(100);
            bytes.set(60); // UC has discarded a message.
            assertThat(tally.sums().payloadBytes()).isEqualTo(100);
            assertThat(tally.sums().running()).isOne();
            bytes.set(130);
        }
        assertThat(tally.sums())
                .extracting(Tally.Sums::payloadBytes, Tally.Sums::messages, Tally.Sums::running)
                .containsExactly(130L, 1L, 0);
    }

    @ParameterizedTest
    @CsvSource({"0,1e-6", "1000,1e-6", "1001,2e-6", "4000,4e-6", "4001,8e-6", "9000000000,Infinity"})
    void aSampleFallsInTheFirstBucketThatHoldsIt(long sampleNs, double boundSeconds) {
        tally.latencies().record(sampleNs);

        assertThat(tally.latencies().counts()[Arrays.binarySearch(LatencyBuckets.upperBoundsSeconds(), boundSeconds)])
                .isOne();
    }
}
