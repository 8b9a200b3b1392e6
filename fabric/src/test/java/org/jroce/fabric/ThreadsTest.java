package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyRunner;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.topology.Partitioning;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A network that is large enough to run in partitions. */
class ThreadsTest {
    private static final String POD = """
            topology: {kind: rail, servers: 64, nics_per_server: 4, hosts_per_leaf: 16, link: 100G}
            switch: {queues: {3: {pfc: true, xoff: 60KB, ecn: {kmin: 10KB, kmax: 100KB, pmax: 50%}}}}
            nic: {mtu: 4096, timeout: 30us, dcqcn: {preset: connectx}}
            traffic:
              - parallel: {tensor: 4, expert: 8}
                steps:
                  - {collective: all-to-all, over: expert, size: 64KiB}
                  - {collective: tree-allreduce, size: 128KiB}
              - {pattern: permutation, size: 40KB, op: read, rate: 50G, repeat: 2, start: 3us}
              - {pattern: incast, from: 100-131, to: 7, size: 50KB, op: send}
            duration: 400us
            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "topology.planes=2",
                "topology.cable=5m; topology.uplink_cable=60m",
                "switch.balancing=adaptive; nic.recovery=selective; nic.cc=hpcc",
                "faults=[{kind: loss, link: all, rate: 0.2%}, {kind: pause-storm, host: 9, at: 5us, for: 40us}]",
                "nic.retries=1; faults=[{kind: switch-down, switch: leaf3, at: 10us},"
                        + " {kind: link-flap, link: [leaf0, spine1], down: 5us, every: 50us, reroute: 2us}]",
                "traffic.0={collective: all-to-all, size: 1MiB, hosts: 0-63, qps: 9}; duration=60us"
            })
    void theResultIsTheSameForAnyNumberOfThreads(String changes) {
        Study study = Sim.study(POD, changes.split("; "));
        assertThat(Partitioning.of(Scenario.of(study.documentOf(0)).topology()).count())
                .isGreaterThan(4);
        SimOutcome alone = Sim.run(study, 1).cases().get(0).outcome();
        SimOutcome shared = Sim.run(study, 3).cases().get(0).outcome();
        assertThat(alone.result().dataPackets()).isGreaterThan(5000);
        assertThat(shared.result()).isEqualTo(alone.result());
        assertThat(shared.plots()).isEqualTo(alone.plots());
    }

    @Test
    void soIsACapture(@TempDir Path folder) throws InterruptedException {
        for (int threads = 1; threads <= 2; threads++) {
            Capture.Request request =
                    new Capture.Request(folder.resolve(threads + ".pcap"), List.of("leaf3", "h7"), 0, 300);
            new StudyRunner(Sim.study(POD), threads, request, share -> {}).run();
        }
        assertThat(folder.resolve("1.pcap")).isNotEmptyFile().hasSameBinaryContentAs(folder.resolve("2.pcap"));
    }

    /** A trace's or Poisson's traffic keeps a network whole, even if it starts after the others have ended. */
    @ParameterizedTest
    @ValueSource(strings = {"topology.tiers=3", "topology.cable=5m", "topology.uplink_cable=2km", "topology.cable=1km"})
    void partitionsDelayNothing(String change) {
        String ring = "traffic=[{collective: allreduce, size: 64KiB, hosts: [0, 1, 70, 71, 130, 131, 255, 254]}";
        String late = ", {pattern: poisson, hosts: 2-3, load: 1%, size: 1KB, start: 2ms}]";
        Result whole = Sim.run(POD, change, ring + late, "duration=2ms");
        Result divided = Sim.run(POD, change, ring + "]", "duration=2ms");
        assertThat(divided.collectives().get(0).timeUs())
                .isNotNull()
                .isEqualTo(whole.collectives().get(0).timeUs());
    }

    @Test
    void aQpThatOpensLateOrHasBeenClosedStillCounts() {
        Result result = Sim.run(
                POD,
                "traffic=[{pattern: incast, from: 0-69, to: 100-169, size: 100B, op: send},"
                        + " {from: 1-8, to: 0, size: 1MB, start: 1ms}, {from: 0, to: 1, size: 1KB, start: 20ms}]",
                "duration=21ms");
        assertThat(result.flows()).hasSize(4909).allMatch(flow -> flow.completionUs() != null);
        assertThat(result.flows().stream().mapToLong(FlowResult::cnps).sum())
                .isPositive()
                .isEqualTo(result.cnps());
    }
}
