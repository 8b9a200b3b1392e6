package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jroce.fabric.Sim.finding;
import static org.jroce.fabric.Sim.gbps;
import static org.jroce.fabric.Sim.queue;

import java.util.Map;
import java.util.stream.LongStream;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.run.Sweep;
import org.jroce.fabric.switching.Ecn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The switch's rules, against figures worked out by hand. A full frame has 1082 bytes, and 1106 on the line. */
class SwitchTest {
    private static final double FULL_GBPS = 10.0 * 1024 / 1106;
    private static final String TWO_TO_ONE = """
            topology: {kind: star, hosts: 3, link: 10G}
            switch: {buffer: 1MB, queues: {all: {pfc: true, xoff: 50KB, headroom: 25KB}}}
            nic: {cc: none}
            traffic:
              - {from: 0, to: 2, size: 1MB, repeat: forever, priority: 1}
              - {from: 1, to: 2, size: 1MB, repeat: forever, priority: 2}
            duration: 5ms
            warmup: 2ms
            """;
    private static final String ACROSS_TWO_SPINES = """
            topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 1, link: 10G}
            switch: {queues: {3: {pfc: true}}}
            nic: {timeout: 500us}
            traffic: {from: 0, to: 1, size: 100KB, qps: 16}
            """;

    private static void assertShares(Result result, double first, double second) {
        assertThat(result.flows().get(0).goodputGbps()).isCloseTo(first * FULL_GBPS, within(0.05));
        assertThat(result.flows().get(1).goodputGbps()).isCloseTo(second * FULL_GBPS, within(0.05));
    }

    @Test
    void weightsShareAPort() {
        assertShares(Sim.run(TWO_TO_ONE), 0.5, 0.5);
        assertShares(Sim.run(TWO_TO_ONE, "switch.queues.1.weight=75%", "switch.queues.2.weight=25%"), 0.75, 0.25);
    }

    @Test
    void aQueueTakesWhatAHeavierOneLeaves() {
        assertShares(
                Sim.run(TWO_TO_ONE, "switch.queues.1.weight=9", "traffic.0.size=1KiB", "traffic.0.rate=1G"),
                1 / FULL_GBPS,
                1 - 1.015 / FULL_GBPS);
    }

    @Test
    void aStrictQueueTakesAll() {
        assertShares(Sim.run(TWO_TO_ONE, "switch.queues.1.weight=strict"), 1, 0);
    }

    @Test
    void aSettingMayDifferAtOnePort() {
        assertShares(Sim.run(TWO_TO_ONE, "switches.s0.ports.h2.queues.2.weight=3"), 0.25, 0.75);
        assertShares(Sim.run(TWO_TO_ONE, "switches.s0.ports.h1.queues.2.weight=3"), 0.5, 0.5);
    }

    @Test
    void aPortTrustsTheDscpOrTheTag() {
        String[] tagged = {"traffic.0.vlan=7", "traffic.0.dscp=40", "switch.trust=vlan"};
        assertThat(queue(Sim.run(TWO_TO_ONE, tagged), "s0>h2 q1").throughputGbps())
                .isGreaterThan(4);
        assertThat(queue(Sim.run(TWO_TO_ONE, tagged[0], tagged[1], "switch.queues.all.pfc=off"), "s0>h2 q5")
                        .throughputGbps())
                .isGreaterThan(4);
    }

    @Test
    void aLossyQueueStopsAtItsStaticLimit() {
        Result result = Sim.run(TWO_TO_ONE, "switch.queues.all={limit: 30KB}");
        assertThat(result.queues().get(0).peakBytes()).isBetween(28_900L, 30_000L);
        assertThat(result.dropsByReason()).containsOnlyKeys("queue_full");
    }

    /** M full queues each get alpha / (1 + M alpha) of the buffer. */
    @ParameterizedTest
    @CsvSource({"1,1/8,111111", "2,1/8,100000", "2,1/4,166667"})
    void aLossyQueueStopsAtItsDynamicLimit(int secondPriority, String alpha, double limitBytes) {
        Result result = Sim.run(
                TWO_TO_ONE,
                "switch.queues.all={limit: {alpha: " + alpha + "}}",
                "traffic.1.priority=" + secondPriority);
        assertThat((double) result.queues().get(0).peakBytes()).isCloseTo(limitBytes, withinPercentage(2));
    }

    @Test
    void tooLittleHeadroomDrops() {
        Result result = Sim.run(TWO_TO_ONE, "topology.delay=50us");
        assertThat(result.dropsByReason()).containsOnlyKeys("headroom_full");
        assertThat(finding(result, "drops").text()).contains("headroom");
    }

    @Test
    void theMarkingCurveJumpsAtKmax() {
        assertThat(LongStream.of(0, 5000, 102_500, 200_000, 200_001)
                        .mapToObj(new Ecn(5000, 200_000, 0.01)::probability))
                .containsExactly(0.0, 0.0, 0.005, 0.01, 1.0);
    }

    @Test
    void packetsThatAreNotEctAreNotMarked() {
        assertThat(Sim.run(TWO_TO_ONE, "switch.queues.all.ecn=5KB").marks()).isZero();
        assertThat(Sim.run(TWO_TO_ONE, "switch.queues.all.ecn=5KB", "nic.cc=dcqcn")
                        .marks())
                .isPositive();
    }

    /** The longest pause lasts 3.36 ms at this rate. */
    @Test
    void aPauseExpiresWhenNothingRenewsIt() {
        Result result = Sim.run(
                TWO_TO_ONE,
                "duration=10ms",
                "warmup=0",
                "faults=[{kind: pause-storm, host: 2}, {kind: link-down, link: [h2, s0], at: 1ms, reroute: never}]");
        assertThat(queue(result, "s0>h2 q1").pausedShare()).isCloseTo(0.3355, within(0.001));
    }

    /** With the thresholds that {@code jroce switch} takes at this rate. */
    @Test
    void dcqcnAloneKeepsALossyQueueFromDropping() {
        String lossy = """
                topology: {kind: star, hosts: 3, link: 200M, delay: 50us}
                switch: {queues: {all: {limit: 1.5MB, ecn: {kmin: 100KB, kmax: 800KB, pmax: 5%}}}}
                nic: {timeout: 1s, dcqcn: {preset: software}}
                traffic: {from: 0-1, to: 2, size: 64KB, repeat: forever}
                duration: 6s
                warmup: 2s
                """;
        Result result = Sim.run(lossy);
        assertThat(result.drops()).isZero();
        assertThat(result.total().jainIndex()).isGreaterThan(0.98);
        assertThat(gbps(result)).isGreaterThan(0.16);
        assertThat(Sim.run(lossy, "nic.cc=none").drops()).isGreaterThan(10_000);
    }

    @Test
    void aSlowReceiverPausesAndLosesNothing() {
        Result result = Sim.run(TWO_TO_ONE, "nics.2.receive_rate=4G", "duration=20ms");
        assertThat(gbps(result)).isCloseTo(0.4 * FULL_GBPS, withinPercentage(1));
        assertThat(queue(result, "s0>h2 q1").pausedShare()).isCloseTo(0.6, within(0.05));
        assertThat(result.drops()).isZero();
    }

    @Test
    void aNicsOwnWatchdogEndsItsStorm() {
        Result result = Sim.run(TWO_TO_ONE, "faults={kind: pause-storm, host: 2}", "nic.storm_watchdog=1ms");
        assertThat(finding(result, "nic_watchdog").places()).containsExactly("h2");
        assertThat(result.dropsByReason()).containsOnlyKeys("nic_full");
    }

    @Test
    void flowsSurviveADeadLinkOnlyIfTheSwitchesRouteRoundIt() {
        String fault = "faults={kind: link-down, link: [leaf0, spine0], at: 100us, reroute: 200us}";
        Result rerouted = Sim.run(ACROSS_TWO_SPINES, fault);
        assertThat(rerouted.dropsByReason()).containsKey("link_down");
        assertThat(rerouted.flows()).allMatch(flow -> flow.bytes() == 100_000 && flow.failure() == null);

        Result stuck = Sim.run(ACROSS_TWO_SPINES, fault, "faults.reroute=never");
        assertThat(stuck.total().failedFlows()).isBetween(4, 15);
        assertThat(finding(stuck, "failed_flows").text()).contains("did not acknowledge");
    }

    @Test
    void aLinkThatComesBackCarriesTrafficAgain() {
        Result result = Sim.run(ACROSS_TWO_SPINES, "faults={kind: link-down, link: all, at: 100us, for: 1ms}");
        assertThat(result.total().completionUs()).isBetween(2300.0, 4000.0);
    }

    @Test
    void aRoutingLoopUsesUpTheTtl() {
        Result result = Sim.run(
                ACROSS_TWO_SPINES,
                "traffic.size=8B",
                "topology.routes=[{at: leaf0, to: 1, via: spine0}, {at: spine0, to: 1, via: leaf0}]");
        assertThat(result.dropsByReason()).isEqualTo(Map.of("ttl_expired", 16L * 8));
    }

    @Test
    void aNicThatDisagreesWithItsSwitchOnThePriorityIsNamed() {
        Result result = Sim.run(TWO_TO_ONE, "switch.dscp={8: 5}", "nic.dscp={}", "traffic.1.priority=5");
        assertThat(result.dropsByReason()).containsOnlyKeys("headroom_full");
        assertThat(finding(result, "priority_mismatch").text())
                .contains("h0>h2 at priority 1, but its switch queues it at 5");
    }

    @Test
    void aStallCountsInTheLatencyAndNeverWinsASweep() {
        String probed = TWO_TO_ONE + "faults: {kind: pause-storm, host: 2}\nsweep: {faults.at: [2100us, 1s]}";
        Sweep sweep = Sim.run(Sim.study(probed, "traffic.1={pattern: probe, from: 1, to: 2}", "traffic.0.to=1"), 1)
                .sweep();
        assertThat(sweep.points().get(0).latencyP99Us()).isGreaterThan(2800);
        assertThat(sweep.points()).map(Sweep.Point::brokenFlows).containsExactly(1, 0);
        assertThat(sweep.best()).isOne();
    }

    @Test
    void aRunThatCannotEndIsGivenUpAlthoughOtherTrafficGoesOn() {
        Result result = Sim.run(
                TWO_TO_ONE.replace("duration: 5ms", ""),
                "nic.timeout=off",
                "traffic.0.repeat=1",
                "traffic.1={pattern: probe, from: 1, to: 2, every: 1ms}",
                "faults={kind: link-down, link: [h0, s0]}");
        assertThat(finding(result, "stalled_flows").places()).containsExactly("h0>h2");
        assertThat(result.simulatedUs()).isBetween(10e6, 11e6);
    }

    @Test
    void aRunThatCannotEndIsGivenUp() {
        Result result = Sim.run(
                ACROSS_TWO_SPINES, "nic={timeout: off, storm_watchdog: off}", "faults={kind: pause-storm, host: 1}");
        assertThat(result.simulatedUs()).isBetween(10e6, 11e6);
        assertThat(finding(result, "unfinished_flows").text()).startsWith("16 flows");
    }
}
