package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jroce.fabric.Sim.builtIn;
import static org.jroce.fabric.Sim.finding;
import static org.jroce.fabric.Sim.gbps;
import static org.jroce.fabric.Sim.p99Us;
import static org.jroce.fabric.Sim.tenant;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.Sweep;
import org.jroce.fabric.scenario.BuiltIn;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each built-in scenario shows the fault and the cure that its comment speaks of. */
@Tag("slow")
class BuiltInTest {
    @ParameterizedTest
    @CsvSource({"2-senders,20200", "4-senders,41800", "8-senders,93800"})
    void theQueueSettlesWhereTheFluidModelSays(String name, double fixedPointBytes) {
        Study study = Study.of("", BuiltIn.read("fluid-model"), new Study.Choices(Map.of(), Map.of(), name));
        Result result = Sim.run(study, 1).cases().get(0).result();
        assertThat(result.queues().get(0).meanBytes()).isCloseTo(fixedPointBytes, withinPercentage(25));
        assertThat(gbps(result)).isGreaterThan(35.5);
        assertThat(result.total().jainIndex()).isGreaterThan(0.98);
        assertThat(result.drops()).isZero();
    }

    @Test
    void dcqcnEmptiesTheQueueThatPfcAloneKeepsFull() {
        Map<String, Result> cases = builtIn("incast");
        assertThat(cases.values()).allMatch(result -> result.drops() == 0 && gbps(result) > 36);
        assertThat(cases.get("pfc-alone").pauseFrames()).isGreaterThan(1000);
        assertThat(cases.get("dcqcn").pauseFrames()).isZero();
        assertThat(p99Us(cases.get("pfc-alone"), "probes")).isGreaterThan(10 * p99Us(cases.get("dcqcn"), "probes"));
    }

    @Test
    void pausesSlowAVictimAndDcqcnSparesIt() {
        Map<String, Result> cases = builtIn("victim");
        Result paused = cases.get("pfc-alone");
        assertThat(tenant(paused, "victim").goodputGbps()).isLessThan(12);
        assertThat(tenant(cases.get("dcqcn"), "victim").goodputGbps()).isGreaterThan(36);
        assertThat(paused.queues().get(0).name()).as("the deepest").isEqualTo("left>right q3");
        assertThat(finding(paused, "bottleneck").places()).containsExactly("right>h5 q3");
        assertThat(finding(paused, "pauses").places()).containsExactly("right>h5 q3");
    }

    @Test
    void aLowThresholdCostsGoodputAndAHighOneLatency() {
        Map<String, Result> cases = builtIn("ecn-threshold");
        assertThat(gbps(cases.get("too-low"))).isLessThan(gbps(cases.get("balanced")) / 2);
        assertThat(p99Us(cases.get("too-high"), "probes")).isGreaterThan(5 * p99Us(cases.get("balanced"), "probes"));
        assertThat(cases.get("too-high").cnps()).isZero();
        assertThat(cases.get("too-high").pauseFrames()).isPositive();
    }

    @Test
    void aQueueOfItsOwnShortensStoragesWaitAtNoCostToTraining() {
        Map<String, Result> cases = builtIn("two-tenants");
        assertThat(p99Us(cases.get("own-queues"), "storage")).isLessThan(0.7 * p99Us(cases.get("shared"), "storage"));
        assertThat(gbps(cases.get("own-queues"))).isGreaterThan(0.97 * gbps(cases.get("shared")));
    }

    @Test
    void queuesOfTheirOwnShieldRequestsAndVideoFromBursts() {
        Map<String, Result> cases = builtIn("three-tenants");
        assertThat(List.of("requests", "video"))
                .allMatch(name -> p99Us(cases.get("one-queue"), name) > 10 * p99Us(cases.get("own-queues"), name));
        assertThat(tenant(cases.get("own-queues"), "video").goodputGbps()).isCloseTo(5, withinPercentage(1));
    }

    @Test
    void oneHopWithoutMarksOrOneThatClearsThemSilencesDcqcn() {
        Map<String, Result> cases = builtIn("ecn-hop");
        assertThat(List.of(cases.get("ecn-off"), cases.get("marks-cleared")))
                .allMatch(result -> result.cnps() == 0 && result.pauseFrames() > 0);
        assertThat(finding(cases.get("ecn-off"), "bottleneck").text()).contains("first>second q3", "ECN is off");
        assertThat(finding(cases.get("marks-cleared"), "cleared_marks").text()).startsWith("second>");
        assertThat(cases.get("healthy").pauseFrames()).isZero();
    }

    @Test
    void cnpsTooOftenCostGoodputAndTooSeldomBringPauses() {
        Map<String, Result> cases = builtIn("cnp-interval");
        assertThat(gbps(cases.get("too-short"))).isLessThan(0.95 * gbps(cases.get("balanced")));
        assertThat(cases.get("too-long").pauseFrames()).isGreaterThan(1000);
        assertThat(cases.get("balanced").pauseFrames()).isZero();
    }

    @Test
    void theWatchdogFreesTheBystanderAndItsRestorationTimeDelaysTheStalledHost() {
        Map<String, Result> cases = builtIn("pause-storm");
        assertThat(tenant(cases.get("no-watchdog"), "bystander").goodputGbps()).isLessThan(16);
        assertThat(finding(cases.get("no-watchdog"), "pauses").places()).containsExactly("h2");
        assertThat(finding(cases.get("no-watchdog"), "bottleneck").places()).containsExactly("leaf1>h2 q3");
        assertThat(tenant(cases.get("watchdog"), "bystander").goodputGbps()).isGreaterThan(22);
        assertThat(cases.get("watchdog").dropsByReason()).containsOnlyKeys("watchdog");
        assertThat(finding(cases.get("watchdog"), "watchdog").text())
                .containsPattern("shut leaf1>h2 q3 at 7.* again at 27");
        assertThat(finding(cases.get("slow-restoration"), "watchdog").text()).contains("again at 45");
        assertThat(tenant(cases.get("slow-restoration"), "stalled").goodputGbps())
                .isBetween(5.0, 0.7 * tenant(cases.get("watchdog"), "stalled").goodputGbps());
    }

    @Test
    void aCycleOfRoutesDeadlocksAndIsNamed() {
        Map<String, Result> cases = builtIn("deadlock");
        SimFinding deadlock = finding(cases.get("cycle"), "deadlock");
        assertThat(deadlock.places()).containsExactlyInAnyOrder("a>b q3", "b>c q3", "c>d q3", "d>a q3");
        assertThat(deadlock.text()).endsWith("still held at the end.");
        assertThat(gbps(cases.get("cycle"))).isLessThan(0.2);
        assertThat(finding(cases.get("watchdog"), "deadlock").text()).endsWith("broken later.");
        assertThat(gbps(cases.get("no-cycle"))).isGreaterThan(70);
        assertThat(cases.get("no-cycle").findings())
                .noneMatch(each -> each.kind().equals("deadlock"));
    }

    @Test
    void aFixedSourcePortUsesOneUplinkOfFour() {
        Map<String, Result> cases = builtIn("ecmp");
        assertThat(gbps(cases.get("fixed-port"))).isLessThan(25);
        assertThat(finding(cases.get("fixed-port"), "uneven_ecmp").text()).contains("at leaf0");
        assertThat(gbps(cases.get("port-per-qp"))).isGreaterThan(90);
    }

    @Test
    void managementWaitsOnlyInTheLosslessQueue() {
        Map<String, Result> cases = builtIn("management");
        assertThat(p99Us(cases.get("in-lossless"), "management")).isGreaterThan(1000);
        assertThat(p99Us(cases.get("own-queue"), "management")).isLessThan(15);
    }

    /** The round trip holds 196 packets, so each loss adds that many to what must be sent. */
    @Test
    void goBackNLosesARoundTripForEachLoss() {
        Map<String, Result> cases = builtIn("go-back-n");
        double losslessGbps = gbps(cases.get("none"));
        Map.of("0.01%", 1e-4, "0.1%", 1e-3, "1%", 1e-2)
                .forEach((name, rate) -> assertThat(gbps(cases.get(name)))
                        .isCloseTo(losslessGbps / (1 + 196 * rate), withinPercentage(10)));
        assertThat(gbps(cases.get("5%"))).isLessThan(losslessGbps / 10);
    }

    @Test
    void theTrainingClusterCompletesEveryRing() {
        Result result = builtIn("training-cluster").get("");
        long bytesOfARank = 2 * 127 * (16L << 20) / 128;
        assertThat(result.flows())
                .hasSize(1024)
                .allMatch(flow -> flow.bytes() == bytesOfARank && flow.completionUs() != null);
        assertThat(result.links()).hasSize(2 * (1024 + 16 * 8 * 8));
        assertThat(result.total().completionUs()).isBetween(8 * bytesOfARank / 400e3, 3000.0);
        assertThat(result.drops()).isZero();
    }

    @Test
    void theFatTreeDeliversEveryPacketOnce() {
        Result result = builtIn("fat-tree").get("");
        assertThat(result.dataPackets()).isEqualTo(128 * 4883);
        assertThat(result.total().completionUs()).isNotNull();
        assertThat(result.links())
                .filteredOn(link -> link.from().startsWith("core") && link.utilization() > 0.01)
                .hasSizeBetween(64, 128);
    }

    @Test
    void theSweepNamesAShortQueueThatKeepsTheLinkFull() {
        StudyResult study = Sim.run(Study.of("", BuiltIn.read("ecn-sweep"), Study.Choices.NONE), 2);
        Sweep sweep = study.sweep();
        Sweep.Point best = sweep.points().get(sweep.best());
        assertThat(sweep.points()).hasSize(21);
        assertThat(sweep.conflicts()).isEqualTo(6);
        assertThat(sweep.front()).contains(best).isSortedAccordingTo(Comparator.comparing(Sweep.Point::latencyP99Us));
        assertThat(sweep.front().get(0).goodputGbps()).isLessThan(20);
        assertThat(best.goodputGbps())
                .isGreaterThan(22)
                .isEqualTo(gbps(study.cases().get(0).result()));
        assertThat(best.latencyP99Us()).isLessThan(12);
    }
}
