package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jroce.fabric.Sim.finding;
import static org.jroce.fabric.Sim.queue;

import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.scenario.Scenario;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NicDscpMapTest {
    private static final String INCAST = """
            topology: {kind: star, hosts: 3, link: 10G}
            switch: {dscp: {3: 3, 26: 0}, queues: {3: {pfc: true, xoff: 20KB}}}
            nic: {cc: none, timeout: 1ms}
            traffic:
              - {from: 0-1, to: 2, size: 200KB, dscp: 3}
            """;

    @Test
    void aNicTakesTheMapOfItsPort() {
        Result result = Sim.run(INCAST);
        assertThat(result.pauseFrames()).isPositive();
        assertThat(result.drops()).isZero();
        assertThat(result.flows()).map(FlowResult::priority).containsExactly(3, 3);
        assertThat(result.findings()).map(SimFinding::kind).doesNotContain("priority_mismatch");
    }

    @Test
    void oneNicWithThePlainMapIgnoresItsPauses() {
        Result result = Sim.run(INCAST, "nics.1.dscp={}");
        assertThat(result.dropsByReason()).containsOnlyKeys("headroom_full");
        assertThat(result.flows()).map(FlowResult::priority).containsExactly(3, 0);
        assertThat(finding(result, "priority_mismatch").text()).contains("h1>h2 at priority 0");
    }

    @Test
    void aSlowHostKeepsItsHeadroomForTheMappedPriority() {
        Result result = Sim.run(
                INCAST, "topology.delay=20us", "traffic.0.from=0", "nics.2={receive_rate: 1G, receive_buffer: 20KB}");
        assertThat(result.pauseFrames()).isPositive();
        assertThat(result.drops()).isZero();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nic.dscp={}|{from: 0, to: 2, size: 1KB}|26",
                "seed=1|{from: 0, to: 2, size: 1KB}|3",
                "nic.dscp={32: 0}|{from: 0, to: 2, size: 1KB, priority: 4}|33",
                "nics.1.dscp={}|{from: 0, to: 2, size: 1KB}|3",
                "nics.1.dscp={}|{from: 0-1, to: 2, size: 1KB}|24",
                "seed=1|{from: 0, to: 2, size: 1KB, priority: 3, dscp: 3}|3"
            })
    void aPriorityGetsADscpThatItsSendersMapToIt(String change, String traffic, int dscp) {
        Scenario scenario = Scenario.of(Sim.study(INCAST, change, "traffic=" + traffic)
                .variants()
                .get(0)
                .document());
        assertThat(scenario.traffic().get(0).common().marking().dscp()).isEqualTo(dscp);
    }

    @Test
    void aPriorityThatNoDscpHasNeedsAVlan() {
        String map = "nic.dscp={56: 0, 57: 0, 58: 0, 59: 0, 60: 0, 61: 0, 62: 0, 63: 0}";
        String traffic = "traffic.0={from: 0, to: 2, size: 1KB, priority: 7}";
        assertThatThrownBy(() -> Sim.study(INCAST, map, traffic))
                .hasMessageContaining("traffic.0.priority: no DSCP has priority 7");
        assertThat(Sim.run(INCAST, map, traffic, "traffic.0.vlan=5").flows())
                .map(FlowResult::priority)
                .containsExactly(7);
    }

    @Test
    void aPriorityMustAgreeWithTheDscp() {
        assertThatThrownBy(() -> Sim.study(INCAST, "traffic.0.priority=0"))
                .hasMessageContaining("it follows from the DSCP, and is 3");
    }

    @Test
    void aTrimmedPacketKeepsItsQueueAtTheNextHop() {
        Result result = Sim.run("""
                topology: {kind: custom, hosts: 3, switches: [a, b], link: 10G, links: [[0, a], [1, a], [a, b], [b, 2]]}
                switch: {dscp: {48: 0}, queues: {3: {limit: 10KB, trim: true}}}
                nic: {cc: none, recovery: selective}
                traffic: {from: 0-1, to: 2, size: 50KB}
                """);
        assertThat(queue(result, "a>b q3").trims()).isPositive();
        assertThat(queue(result, "b>h2 q6").throughputGbps()).isPositive();
    }
}
