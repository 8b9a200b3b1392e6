package org.jroce.perf.jmh;

import org.agrona.CloseHelper;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The whole engine at both ends, with no kernel between them. */
public class MemoryLinkBenchmark extends Defaults {
    private static final int MESSAGE_BYTES = 65_536;

    Writers single;
    Writers stream;

    @Setup
    public void connect() {
        single = new Writers(1, 1, Long.BYTES);
        stream = new Writers(1, 8, MESSAGE_BYTES);
    }

    /** From the post of an 8-byte WRITE to its completion. */
    @Benchmark
    public void roundTrip() {
        single.replaceOne();
    }

    /** An operation is one bit of a 64 KiB WRITE, so the score is in Gb/s. */
    @Benchmark
    @BenchmarkMode(Mode.Throughput)
    @OperationsPerInvocation(8 * MESSAGE_BYTES)
    public void bandwidth() {
        stream.replaceOne();
    }

    @TearDown
    public void close() {
        CloseHelper.closeAll(single, stream);
    }
}
