package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Json;
import org.jroce.report.Plot;
import org.junit.jupiter.api.Test;

/** What holds in any fabric. */
class PropertiesTest {
    private static String pick(SplittableRandom random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** The buffer is tight, and the headroom is what {@code auto} gives. Every route goes up and then down. */
    private static String anyScenario(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return """
                topology: {kind: %s, link: %s, delay: %s}
                switch: {buffer: 1500KB, queues: {3: &lossless {pfc: true, xoff: %s, ecn: %s}, 4: *lossless}}
                nic: {mtu: %s, cc: %s}
                nics: {0: {receive_rate: %s, receive_buffer: 20KB}}
                traffic:
                  - {pattern: incast, to: 0, size: %s, repeat: 3, op: %s}
                  - {pattern: %s, size: 50KB, priority: 4}
                  - {pattern: poisson, load: 20%%, sizes: storage, stop: 100us, priority: %s}
                faults: {kind: pause-storm, host: 1, at: 20us, for: %s}
                seed: %d
                """.formatted(
                        pick(
                                random,
                                "star, hosts: 6",
                                "fat-tree, k: 4",
                                "leaf-spine, leaves: 3, spines: 2, hosts_per_leaf: 3, uplink: 40G"),
                        pick(random, "10G", "25G", "100G"),
                        pick(random, "0", "100ns", "1us", "3us"),
                        pick(random, "5KB", "40KB", "{alpha: 1/64}", "{alpha: 8}"),
                        pick(random, "off", "30KB"),
                        pick(random, "256", "1024", "4096"),
                        pick(random, "none", "dcqcn"),
                        pick(random, "5G", "1T"),
                        pick(random, "1B", "33KB", "100KB"),
                        pick(random, "write", "send", "read"),
                        pick(random, "all-to-all", "permutation", "ring-allreduce"),
                        pick(random, "3", "4"),
                        pick(random, "1us", "1ms"),
                        random.nextInt(1000));
    }

    @Tag("slow")
    @Property(seed = "1", tries = 150)
    void withEnoughHeadroomNoLosslessQueueDrops(@ForAll long seed) {
        Result result = Sim.run(anyScenario(seed));
        assertThat(result.dropsByReason()).as(anyScenario(seed)).isEmpty();
        assertThat(result.pauseFrames()).isPositive();
        assertThat(result.total().completionUs()).isNotNull();
        assertThat(result.findings()).noneMatch(finding -> finding.kind().equals("deadlock"));
    }

    @Tag("slow")
    @Property(seed = "3", tries = 150)
    void selectiveRepeatFinishesUnderAnyAlgorithmBalancingAndQueue(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(~seed);
        String[] changes = {
            "nic.recovery=selective",
            "nic.cc=" + pick(random, "none", "dcqcn", "dctcp", "timely", "hpcc", "swift"),
            "nic.swift.min_cwnd=0.5",
            "nic.spray=" + pick(random, "off", "4", "on"),
            "switch.balancing=" + pick(random, "ecmp", "spray", "flowlet", "adaptive"),
            "switch.queues.3=" + pick(random, "{pfc: true, xoff: 40KB}", "{limit: 9KB}", "{limit: 9KB, trim: true}")
        };
        Result result = Sim.run(anyScenario(seed), changes);
        // One timeout of RC takes 67 ms, so none was needed.
        assertThat(result.total().completionUs())
                .as(anyScenario(seed) + List.of(changes))
                .isLessThan(60_000);
        assertThat(result.total().failedFlows()).isZero();
    }

    @Tag("slow")
    @Property(seed = "2", tries = 15)
    void oneSeedGivesOneResultOnAnyNumberOfThreads(@ForAll long seed) {
        Study study = Sim.study(anyScenario(seed) + "cases: {a: {}, b: {}, other: {seed: 1000}}");
        List<SimOutcome> alone = Sim.run(study, 1).cases().stream()
                .map(StudyResult.Case::outcome)
                .toList();
        assertThat(Sim.run(study, 3).cases())
                .map(each -> Json.treeOf(each.outcome()))
                .isEqualTo(alone.stream().map(Json::treeOf).toList());
        assertThat(Json.treeOf(alone.get(0))).isEqualTo(Json.treeOf(alone.get(1)));
        assertThat(alone.get(0).result().flows())
                .isNotEqualTo(alone.get(2).result().flows());
    }

    @Test
    void aLongerRunHasNoMoreSamples() {
        String yaml = "{topology: {kind: star, hosts: 2, link: 1G}, "
                + "traffic: {from: 0, to: 1, size: 125B, every: 1s}, duration: 3000s}";
        Plot goodput =
                Sim.run(Sim.study(yaml), 1).cases().get(0).outcome().plots().get(0);
        List<Float> values = goodput.lines().get(0).values();
        assertThat(values).hasSizeBetween(400, 800);
        assertThat(values.stream().mapToDouble(gbps -> gbps).average().orElseThrow())
                .isCloseTo(1e-6, withinPercentage(1));
    }
}
