package org.jroce.perf.jmh;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The time for one 8-byte WRITE, at both ends, while this many QPs all have one to send. */
public class SchedulerBenchmark extends Defaults {
    @Param({"1", "1000", "10000"})
    public int activeQps;

    Writers writers;

    @Setup
    public void connect() {
        writers = new Writers(activeQps, 1, Long.BYTES);
    }

    @Benchmark
    public void write() {
        writers.replaceOne();
    }

    @TearDown
    public void close() {
        writers.close();
    }
}
