package org.jroce.perf.measure;

import java.nio.LongBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jroce.perf.plan.RunLength;
import org.jspecify.annotations.Nullable;

/** Records the latency samples of one message size. It allocates nothing after construction. */
public final class LatencyMeter {
    public static final long LONGEST_NS = TimeUnit.HOURS.toNanos(24);
    public static final int SIGNIFICANT_DIGITS = 3;

    private final RunLength runLength;
    private final LongSupplier clock;
    private final @Nullable Period timer;
    private final LongBuffer samples;
    private final Histogram histogram = new Histogram(LONGEST_NS, SIGNIFICANT_DIGITS);
    private long taken;

    public LatencyMeter(RunLength runLength, LongSupplier clock) {
        boolean timed = runLength.limit() == RunLength.Limit.TIMED;
        this.runLength = runLength;
        this.clock = clock;
        this.timer = timed ? new Period(runLength) : null;
        this.samples = LongBuffer.allocate(timed ? 0 : (int) runLength.iterations() - 1);
    }

    public void start() {
        histogram.setStartTimeStamp(System.currentTimeMillis());
        if (timer != null) {
            timer.start(clock.getAsLong());
        }
    }

    public boolean isOver(long nowNs) {
        return timer != null && timer.isOver(nowNs);
    }

    /** Returns whether the sample is in the histogram. */
    public boolean record(long sampleNs, long nowNs) {
        if (timer == null) {
            samples.put(sampleNs);
        }
        boolean counts = taken++ > 0 && (timer == null || timer.isMeasuring(nowNs));
        if (counts) {
            histogram.recordValue(Math.min(sampleNs, LONGEST_NS));
        }
        return counts;
    }

    public Latency report(int messageBytes) {
        histogram.setEndTimeStamp(System.currentTimeMillis());
        if (timer == null) {
            return new Latency(messageBytes, runLength.iterations(), 0, samples, histogram);
        }
        long iterations = histogram.getTotalCount();
        double seconds = runLength.seconds() - 2.0 * runLength.marginSeconds();
        return new Latency(messageBytes, iterations, iterations / seconds, samples, histogram);
    }
}
