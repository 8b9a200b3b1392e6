package org.jroce.perf.bandwidth;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jroce.perf.control.Report;

/**
 * For {@code -D}: counts the completions in the middle of the run, leaving a quarter (in whole seconds) at each end.
 */
final class TimedMeter implements Meter {
    private final LongSupplier clock;
    private final long measureFromNs;
    private final long measureToNs;
    private final long endNs;
    private long messages;

    /** The run starts now. */
    TimedMeter(Duration duration, LongSupplier clock) {
        long marginNs = Duration.ofSeconds(duration.toSeconds() / 4).toNanos();
        long startNs = clock.getAsLong();
        this.clock = clock;
        this.endNs = startNs + duration.toNanos();
        this.measureFromNs = startNs + marginNs;
        this.measureToNs = endNs - marginNs;
    }

    @Override
    public void onCompleted() {
        long nowNs = clock.getAsLong();
        if (nowNs >= measureFromNs && nowNs < measureToNs) {
            messages++;
        }
    }

    @Override
    public boolean isOver(long nowNs) {
        return nowNs >= endNs;
    }

    @Override
    public Report report(int messageBytes) {
        return new Report(messageBytes, messages, 0, messages * 1e9 / (measureToNs - measureFromNs));
    }
}
