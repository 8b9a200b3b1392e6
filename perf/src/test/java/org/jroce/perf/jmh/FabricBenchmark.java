package org.jroce.perf.jmh;

import java.util.concurrent.TimeUnit;
import org.jroce.fabric.run.Simulation;
import org.jroce.fabric.scenario.BuiltIn;
import org.jroce.fabric.scenario.Scenario;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The built-in fat-tree from start to end, building it and reading its results included. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 3, time = 4)
@Measurement(iterations = 5, time = 4)
public class FabricBenchmark extends Defaults {
    private final Scenario scenario = Scenario.of(BuiltIn.read("fat-tree").without("title"));

    /** JMH reports this as a rate. */
    @AuxCounters
    @State(Scope.Thread)
    public static class Sent {
        public long dataPackets;

        @Setup(Level.Iteration)
        public void clear() {
            dataPackets = 0;
        }
    }

    @Benchmark
    public void fatTree(Sent sent) throws InterruptedException {
        sent.dataPackets += new Simulation(scenario).run(share -> {}).result().dataPackets();
    }
}
