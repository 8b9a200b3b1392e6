package org.jroce.perf.jmh;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The distribution of {@link MemoryLinkBenchmark#roundTrip}, from HdrHistogram. Reading the clock is part of each
 * sample.
 */
public class RoundTripLatency extends Defaults {
    final Histogram histogram = new Histogram(TimeUnit.MINUTES.toNanos(1), 3);
    Writers writers;
    private long lastNs;

    @Setup
    public void connect() {
        writers = new Writers(1, 1, Long.BYTES);
    }

    @Setup(Level.Iteration)
    public void begin() {
        histogram.reset();
        lastNs = System.nanoTime();
    }

    @Benchmark
    public void sample() {
        writers.replaceOne();
        long nowNs = System.nanoTime();
        histogram.recordValue(nowNs - lastNs);
        lastNs = nowNs;
    }

    /** Prints the last iteration's. */
    @TearDown
    public void report() {
        for (double percentile : new double[] {50, 99, 99.9, 99.99, 100}) {
            System.out.printf("%s%%=%d ns ", percentile, histogram.getValueAtPercentile(percentile));
        }
        writers.close();
    }
}
