package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jroce.fabric.Sim.gbps;
import static org.jroce.fabric.Sim.queue;

import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrafficTest {
    private static final String STAR = """
            topology: {kind: star, hosts: 4, link: 8G, delay: 1us}
            switch: {queues: {3: {pfc: true}}}
            nic: {cc: none}
            """;

    private static Result run(String traffic, String... changes) {
        return Sim.run(STAR + "traffic: " + traffic, changes);
    }

    /** A byte takes a nanosecond. The WRITE has 162 on the line and its ACK 86, and each crosses two cables. */
    @ParameterizedTest
    @CsvSource({"0,496", "500ns,2496", "1us,4496", "1ms,4000496"})
    void aMessageTakesItsLineTimeAndTheDelayOnEachCable(String delay, double expectedNs) {
        Result result = run("{from: 0, to: 1, size: 64B, start: 7us}", "topology.delay=" + delay);
        assertThat(result.flows().get(0).completionUs()).isEqualTo(expectedNs / 1e3);
        assertThat(result.flows().get(0).latency().p50Us()).isCloseTo(expectedNs / 1e3, withinPercentage(0.1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "write_imm", "send", "read"})
    void everyOperationMovesItsBytesTheSameWay(String op) {
        Result result = run("{from: 0, to: 1, size: 100KB, repeat: 50, op: " + op + "}");
        assertThat(result.flows().get(0).bytes()).isEqualTo(5_000_000);
        assertThat(queue(result, "s0>h1 q3").throughputGbps()).isGreaterThan(7.7);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            from: 0-1, to: 3                    | h0>h3 h1>h3
            from: [0, 1], to: [3, 2]            | h0>h3 h1>h2
            pattern: incast, to: 1              | h0>h1 h2>h1 h3>h1
            pattern: permutation, shift: 3      | h0>h3 h1>h0 h2>h1 h3>h2
            pattern: all-to-all, hosts: 1-3     | h1>h2 h1>h3 h2>h1 h2>h3 h3>h1 h3>h2
            pattern: ring-allreduce, rings: 2   | h0>h2 h2>h0 h1>h3 h3>h1
            """)
    void aPatternConnectsTheseHosts(String keys, String flows) {
        assertThat(run("{size: 1KB, " + keys + "}").flows())
                .map(FlowResult::name)
                .containsExactly(flows.split(" "));
    }

    @Test
    void aRandomPermutationGivesEachHostOneSender() {
        assertThat(run("{pattern: permutation, size: 1KB}").flows())
                .noneMatch(flow -> flow.from().equals(flow.to()))
                .map(FlowResult::to)
                .containsExactlyInAnyOrder("h0", "h1", "h2", "h3");
    }

    @Test
    void aRingGoesAtThePaceOfItsSlowestLink() {
        Result result = run("{pattern: ring-allreduce, size: 4MB}", "topology.links={between: [h2, s0], link: 2G}");
        assertThat(result.flows()).allMatch(flow -> flow.bytes() == 6_000_000);
        assertThat(result.total().completionUs()).isCloseTo(6e6 * 1106 / 1024 * 8 / 2e3, withinPercentage(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "read"})
    void poissonArrivalsOfferTheirLoad(String op) {
        Result result = run("{pattern: poisson, load: 25%, sizes: {1KB: 50%, 20KB: 100%}, stop: 50ms, op: " + op + "}");
        assertThat(gbps(result)).isCloseTo(4 * 2, withinPercentage(5));
        assertThat(result.total().latency().messages()).isCloseTo(50_000_000L / 5500, withinPercentage(5));
    }

    @Test
    void aScheduledMessageThatHadToWaitShowsIt() {
        Result result = run(
                "{pattern: probe, from: 0, to: 1, every: 10us, repeat: 200, depth: 1}",
                "faults={kind: pause-storm, host: 1, for: 1ms}");
        assertThat(result.total().latency().p50Us()).isGreaterThan(400);
    }

    @Test
    void noneOfThousandsOfProbesWaitsOnAnIdleNetwork() {
        MessageLatency latency =
                run("{pattern: probe, from: 0, to: 1, repeat: 3000}").total().latency();
        assertThat(latency.maxUs()).isEqualTo(latency.p50Us());
    }
}
