package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Links that flap or run slow and switches that die, against arithmetic. */
class FaultsTest {
    /** A packet of a long WRITE has 82 bytes of headers, checksums, preamble and gap. */
    private static final double PAYLOAD_SHARE = 1024.0 / (1024 + 82);

    private static final String PAIR = """
            topology: {kind: star, hosts: 3, link: 10G}
            switch: {queues: {3: {pfc: true, xoff: 20KB}}}
            nic: {cc: none}
            traffic: {from: 0, to: 2, size: 1MB, repeat: forever}
            duration: 10ms
            """;
    private static final String TWO_SPINES =
            PAIR.replace("kind: star, hosts: 3", "kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 2");

    private static LinkResult link(Result result, String name) {
        return result.links().stream()
                .filter(link -> link.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({"'[h0, s0]', 25%, h0>s0", "'[s0, h0]', 2.5GbE, h0>s0", "'[h2, s0]', 1/4, s0>h2"})
    void aSlowLinkIsFullAtItsLowerRate(String ends, String rate, String slow) {
        Result result = Sim.run(PAIR, "faults={kind: slow-link, link: " + ends + ", rate: " + rate + "}");
        assertThat(Sim.gbps(result)).isCloseTo(2.5 * PAYLOAD_SHARE, withinPercentage(1));
        assertThat(link(result, slow).utilization()).isCloseTo(1, within(0.01));
        assertThat(result.drops()).isZero();
        assertThat(Sim.finding(result, "slow_link").text()).contains(slow + " ran at 2.5 Gb/s instead of 10 Gb/s");
    }

    @Test
    void whereSlowSpellsOverlapTheSlowerCounts() {
        Result result = Sim.run(PAIR + """
                faults:
                  - {kind: slow, link: [h0, s0], rate: 50%, at: 2ms, for: 4ms}
                  - {kind: link-slow, link: [h0, s0], rate: 1G, at: 4ms, for: 4ms}
                """);
        double meanGbps = (2 * 10 + 2 * 5 + 4 * 1 + 2 * 10) / 10.0;
        assertThat(Sim.gbps(result)).isCloseTo(meanGbps * PAYLOAD_SHARE, withinPercentage(1));
        assertThat(link(result, "h0>s0").utilization()).isCloseTo(1, within(0.002));
        assertThat(link(result, "s0>h2").utilization()).isCloseTo(meanGbps / 10, within(0.005));
    }

    @Test
    void adaptiveRoutingFillsASlowLinkNoFurtherThanItCarries() {
        Result result = Sim.run(
                TWO_SPINES,
                "switch.balancing=adaptive",
                "nic.recovery=selective",
                "topology.uplink=8G",
                "faults={kind: slow-link, link: [leaf0, spine0], rate: 25%}");
        assertThat(link(result, "leaf0>spine0").utilization()).isGreaterThan(0.9);
        assertThat(link(result, "leaf0>spine1").utilization()).isGreaterThan(0.9);
    }

    @ParameterizedTest
    @CsvSource({"every: 1ms, 10ms, 9, 2.25", "up: 750us, 10ms, 9, 2.25", "every: 1ms, 2100us, 3, 0.6"})
    void aFlappingLinkLosesWhatIsSentWhileItIsDown(String period, String length, int outages, double downMs) {
        Result result = Sim.run(
                PAIR,
                "traffic={from: 0, to: 2, size: 1GB}",
                "faults={kind: flap, link: [s0, h2], at: 1ms, for: " + length + ", down: 250us, " + period + "}");
        double framesPerMs = 1e7 / 8 / (1024 + 82);
        assertThat((double) link(result, "s0>h2").drops()).isCloseTo(downMs * framesPerMs, withinPercentage(2));
        assertThat(Sim.finding(result, "link_flap").text()).contains(outages + " outages of 250 us, one every 1 ms");
    }

    @Test
    void routesFollowEachFlapAfterTheirDelay() {
        Result result = Sim.run(
                TWO_SPINES,
                "traffic={from: 0, to: 2, size: 1GB}",
                "faults=[{kind: link-flap, link: [leaf0, spine0], down: 500us, every: 1ms, reroute: 100us},"
                        + " {kind: link-down, link: [leaf0, spine1]}]");
        double framesPerMs = 1e7 / 8 / (1024 + 82);
        assertThat((double) result.dropsByReason().get("link_down")).isCloseTo(framesPerMs, withinPercentage(5));
        assertThat((double) result.dropsByReason().get("no_route")).isCloseTo(5 * framesPerMs, withinPercentage(2));
    }

    @ParameterizedTest
    @CsvSource({"'[h1, s0]', 0", "'[h0, s0]', 1"})
    void aRunWithoutADurationEndsThoughTheFlappingDoesNot(String ends, int failed) {
        Result result = Sim.run(
                PAIR.replace("duration: 10ms", ""),
                "traffic={from: 0, to: 2, size: 100KB}",
                "faults={kind: link-flap, link: " + ends + ", down: 999us, up: 1us}");
        assertThat(result.total().failedFlows()).isEqualTo(failed);
        assertThat(result.simulatedUs()).isLessThan(2e6);
    }

    @Test
    void trafficGoesRoundADeadSpine() {
        Result result = Sim.run(
                TWO_SPINES,
                "traffic={from: 0, to: 2, size: 64KB, repeat: forever, qps: 8}",
                "nic.timeout=500us",
                "warmup=5ms",
                "faults={kind: switch-dead, switch: spine0, at: 1ms, reroute: 200us}");
        assertThat(Sim.gbps(result)).isCloseTo(10 * PAYLOAD_SHARE, withinPercentage(2));
        assertThat(link(result, "leaf0>spine0").utilization()).isZero();
        assertThat(Sim.finding(result, "switch_down").text())
                .startsWith("The switch spine0 was down until the end, starting at 1 ms.");
    }

    @Test
    void aSwitchLosesItsBufferAndComesBackWithoutPauses() {
        String outage = "{kind: switch-down, switch: [s0], at: 2ms, for: 10us}";
        String storm = "{kind: pause-storm, host: 2, for: 2005us}";
        Result result = Sim.run(PAIR, "nic.timeout=4ms", "warmup=2020us", "faults=[" + outage + ", " + storm + "]");
        long queuedFrames = Sim.queue(result, "s0>h2 q3").peakBytes() / (1024 + 58);
        assertThat(result.dropsByReason().get("switch_down")).isCloseTo(queuedFrames, within(1L));
        assertThat(link(result, "h0>s0").pausedShare()).isZero();
        assertThat(link(result, "s0>h2").pausedShare()).isZero();
        assertThat(link(result, "s0>h2").utilization()).isGreaterThan(0.95);
        assertThat(Sim.queue(result, "s0>h2 q3").maxBytes()).isLessThan(5000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            kind: link-flop, link: all                       | did you mean 'link-flap'?
            kind: flap, link: all, down: 1ms                 | either 'every'
            kind: flap, link: all, down: 1ms, every: 1ms     | every: must be longer than down
            kind: slow, link: all, rate: 40G                 | must not be above the link's own rate, 10 Gb/s
            kind: slow, link: all, rate: 25                  | a rate such as 100G, or a share such as 25%
            kind: slow, link: all, rate: 0%                  | use kind: link-down
            kind: switch-down, switch: h0                    | 'h0' is no switch
            kind: switch-down, switch: []                    | needs the name of a switch
            kind: switch-down, link: all                     | link: unknown key
            """)
    void aMistakeIsExplained(String fault, String message) {
        assertThatThrownBy(() -> Sim.study(PAIR, "faults={" + fault + "}")).hasMessageContaining(message);
    }
}
