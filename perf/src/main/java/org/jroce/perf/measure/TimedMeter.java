package org.jroce.perf.measure;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jroce.perf.plan.Extent;

/** For {@code -D}: counts the messages between the margins. Its time starts with the first post or arrival. */
public final class TimedMeter implements Meter {
    private final LongSupplier clock;
    private final long durationNs;
    private final long marginNs;
    private boolean started;
    private long startNs;
    private long messages;

    public TimedMeter(Extent extent, LongSupplier clock) {
        this.clock = clock;
        this.durationNs = TimeUnit.SECONDS.toNanos(extent.seconds());
        this.marginNs = TimeUnit.SECONDS.toNanos(extent.marginSeconds());
    }

    @Override
    public void onPosting() {
        if (!started) {
            started = true;
            startNs = clock.getAsLong();
        }
    }

    @Override
    public void onCompleted(int count) {
        onPosting();
        if (isMeasuring(clock.getAsLong())) {
            messages += count;
        }
    }

    public boolean isMeasuring(long nowNs) {
        return nowNs - startNs >= marginNs && nowNs - startNs < durationNs - marginNs;
    }

    @Override
    public boolean isOver(long nowNs) {
        return started && nowNs - startNs >= durationNs;
    }

    @Override
    public Bandwidth report(int messageBytes) {
        return new Bandwidth(messageBytes, messages, 0, messages * 1e9 / (durationNs - 2 * marginNs));
    }
}
