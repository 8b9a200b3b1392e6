package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;

/** Progress in a log, on a clock of the test's own. */
class ProgressBarTest {
    private static List<String> logOf(int seconds) {
        StringWriter log = new StringWriter();
        AtomicLong nowNs = new AtomicLong();
        try (ProgressBar bar = new ProgressBar(new PrintWriter(log), false, nowNs::get)) {
            for (int second = 0; second < seconds; second++) {
                nowNs.set(second * Time.SECOND_NS);
                bar.accept((double) second / seconds);
            }
        }
        return log.toString().lines().toList();
    }

    @Test
    void aShortRunLogsNothing() {
        assertThat(logOf(9)).isEmpty();
    }

    @Test
    void aLongRunLogsItsShareAndTheTimeLeft() {
        assertThat(logOf(40))
                .containsExactly(
                        "jroce: 25% done after 10 s, about 30 s left",
                        "jroce: 50% done after 20 s, about 20 s left", "jroce: 75% done after 30 s, about 10 s left");
    }

    @Test
    void hoursTakeFewLines() {
        assertThat(logOf(3 * 3600)).hasSizeBetween(30, 40).contains("jroce: 0% done after 40 s, about 2 h 59 min left");
    }
}
