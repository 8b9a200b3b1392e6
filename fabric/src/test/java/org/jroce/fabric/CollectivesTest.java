package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import org.jroce.fabric.result.CollectiveResult;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bus bandwidth on an idle fabric, against the arithmetic of docs/jobs.md. */
class CollectivesTest {
    /** 100 Gb/s, less the 82 bytes that go with each 4096. */
    private static final double PAYLOAD_BYTES_PER_NS = 12.5 * 4096 / (4096 + 82);

    /** Two cables, and the frame that the switch stores. */
    private static final double TRIP_NS = 2000 + 4178 / 12.5;

    private static final double SIZE_BYTES = 24 << 20;

    private static final String STAR = """
            topology: {kind: star, hosts: 8, link: 100G}
            switch: {queues: {3: {pfc: true, ecn: {kmin: 100KB, kmax: 400KB, pmax: 20%}}}}
            nic: {mtu: 4096, dcqcn: {preset: connectx}}
            traffic: [{collective: allreduce, size: 24MiB}]
            """;

    private static final String RAIL = "topology={kind: rail, servers: 4, nics_per_server: 4, link: 100G}";

    private static CollectiveResult only(String... changes) {
        List<CollectiveResult> all = Sim.run(STAR, changes).collectives();
        assertThat(all).hasSize(1);
        return all.get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "ring-allreduce, 8, 1",
        "ring-allreduce, 2, 1",
        "allreduce, 6, 4",
        "tree-allreduce, 8, 1",
        "tree-allreduce, 11, 1",
        "all_gather, 8, 1",
        "reduce-scatter, 3, 2",
        "alltoall, 8, 1",
        "all-to-all, 12, 2",
        "send-next, 3, 1",
        "send-previous, 3, 2"
    })
    void busBandwidthAgreesWithArithmetic(String name, int n, int qps) {
        double sizeBytes = name.startsWith("tree") ? 2 * SIZE_BYTES : SIZE_BYTES; // A tree takes a while to fill.
        CollectiveResult result = only(
                "traffic.0.collective=" + name,
                "topology.hosts=" + n,
                "traffic.0.qps=" + qps,
                "traffic.0.size=" + (long) sizeBytes + "B");
        double wholeNs = sizeBytes / PAYLOAD_BYTES_PER_NS;
        double expectedNs = switch (result.collective()) {
            case "ring-allreduce" -> 2 * (n - 1) * (wholeNs / n + TRIP_NS);
            case "tree-allreduce" -> 2 * wholeNs;
            case "allgather", "reduce-scatter" -> (n - 1) * (wholeNs / n + TRIP_NS);
            case "all-to-all" -> (n - 1) * wholeNs / n + 2 * TRIP_NS;
            default -> wholeNs + 2 * TRIP_NS;
        };
        double factor = name.startsWith("send") ? 1 : (name.endsWith("allreduce") ? 2.0 : 1.0) * (n - 1) / n;
        assertThat(result.algbwGBps()).isCloseTo(sizeBytes / expectedNs, withinPercentage(2));
        assertThat(result.busbwGBps()).isCloseTo(factor * sizeBytes / expectedNs, withinPercentage(2));
    }

    @Test
    void aSmallRingIsBoundByItsSteps() {
        assertThat(only("traffic.0.size=32KiB").timeUs())
                .isCloseTo(14 * (4096 / PAYLOAD_BYTES_PER_NS + TRIP_NS) / 1e3, withinPercentage(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ring-allreduce", "allgather", "reduce-scatter"})
    void channelsUseAllTheNicsOfAServerAndKeepToTheirRails(String name) {
        Result result = Sim.run(STAR, RAIL, "traffic.0.collective=" + name, "traffic.0.size=128MiB");
        assertThat(result.collectives().get(0).busbwGBps()).isCloseTo(4 * PAYLOAD_BYTES_PER_NS, withinPercentage(2));
        assertThat(result.links())
                .filteredOn(link -> link.name().contains("spine"))
                .isNotEmpty()
                .allMatch(link -> link.utilization() == 0);
    }

    @Test
    void treesUseAllTheNicsOfAServerToo() {
        assertThat(only(RAIL, "traffic.0.collective=tree-allreduce", "traffic.0.size=192MiB")
                        .algbwGBps())
                .isCloseTo(4 * PAYLOAD_BYTES_PER_NS / 2, withinPercentage(2));
    }

    @Test
    void ranksOfOneServerUseItsOwnLink() {
        Result result = Sim.run(STAR, RAIL, "traffic.0.hosts=4-7", "topology.server_link=50GB/s");
        assertThat(result.dataPackets()).isZero();
        assertThat(result.collectives().get(0).timeUs())
                .isCloseTo(6 * (SIZE_BYTES / 4 / 50 + 1000) / 1e3, within(0.01));
        assertThat(result.collectives().get(0).slowestLink()).isNull();
        assertThat(result.total().stalledFlows()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"450GB/s, 2MiB, false", "45GB/s, 16MiB, false", "20GB/s, 16MiB, true"})
    void theLinkInAServerIsBlamedOnlyIfItIsTheSlower(String rate, String size, boolean isBlamed) {
        String link = only(RAIL, "traffic.0.size=" + size, "topology.server_link=" + rate)
                .slowestLink();
        assertThat(link == null).isEqualTo(isBlamed);
    }

    @Test
    void twoPlanesCarryTwiceAsMuch() {
        assertThat(only(RAIL, "topology.planes=2", "traffic.0.rings=4").busbwGBps())
                .isCloseTo(2 * PAYLOAD_BYTES_PER_NS, withinPercentage(2));
    }

    @Test
    void anAllToAllThatTakesTurnsLosesNoTime() {
        // With this many QPs for each peer, a rank has room for 20 of its 39 peers.
        Result result = Sim.run(
                STAR,
                "topology.hosts=40",
                "traffic.0={collective: all-to-all, size: 6400KiB, qps: 40, repeat: 2}",
                "nic.cc=none");
        assertThat(result.dataPackets()).isEqualTo(2 * 40 * 39 * 40);
        // Each packet is a message with an ACK, a RETH and immediate data.
        assertThat(result.collectives().get(0).busbwGBps())
                .isCloseTo(12.5 * 4096 / (4096 + 102 + 86), withinPercentage(2));
    }

    @Test
    void thePatternOfAllPairsKeepsItsFlowsAndIsReportedToo() {
        Result result = Sim.run(STAR, "traffic.0={pattern: all-to-all, size: 1MiB, qps: 3}");
        assertThat(result.flows()).hasSize(168).allMatch(flow -> flow.bytes() == 1 << 20);
        assertThat(result.collectives().get(0).sizeBytes()).isEqualTo(24 << 20);
        assertThat(result.collectives().get(0).busbwGBps()).isCloseTo(PAYLOAD_BYTES_PER_NS, withinPercentage(2));
    }

    @Test
    void tooManyPairsRunAsTheCollective() {
        Result result = Sim.run(STAR, "topology.hosts=92", "traffic.0={pattern: all-to-all, size: 64B, qps: 4}");
        assertThat(result.flows()).hasSize(92).allMatch(flow -> flow.bytes() == 91 * 4 * 64 && flow.failure() == null);
        assertThat(Sim.finding(result, "all_to_all").text()).startsWith("33,488 flows");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ring-allreduce", "allgather", "send-next"})
    void aSlowUplinkAndTheRankBehindItAreNamed(String name) {
        CollectiveResult result = only(
                "topology={kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 4, link: 100G}",
                "topology.links=[{between: [leaf0, spine0], link: 40G}]",
                "traffic.0={collective: " + name + ", size: 4MiB, hosts: [0, 1, 2, 4, 5]}");
        assertThat(result.slowestFlow() + " " + result.slowestRank() + " " + result.slowestLink())
                .isIn("h2>h4 2 leaf0>spine0", "h5>h0 4 spine0>leaf0");
    }

    @Test
    void theLinkOfACollisionIsOneThatTheQpTook() {
        Result result = Sim.run(
                STAR,
                "topology={kind: leaf-spine, leaves: 2, spines: 8, hosts_per_leaf: 8, link: 100G}",
                "traffic.0={collective: allreduce, size: 4MiB, rings: 8}");
        double busiest = result.links().stream()
                .mapToDouble(LinkResult::utilization)
                .max()
                .orElseThrow();
        assertThat(result.links())
                .filteredOn(
                        link -> link.name().equals(result.collectives().get(0).slowestLink()))
                .singleElement()
                .matches(link -> link.name().contains("spine") && link.utilization() > 0.9 * busiest);
        assertThat(result.collectives().get(0).advice()).contains("times the mean", "more qps");
    }

    @Test
    void aDeadLeafIsNotBlamedOnTheLinksOfItsPeers() {
        CollectiveResult broken = only(
                "topology={kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 2, link: 100G}",
                "traffic.0.collective=all-to-all",
                "nic.timeout=100us",
                "faults=[{kind: switch-down, switch: leaf1, at: 20us}]");
        assertThat(broken.slowestLink()).contains("leaf1");
    }

    @Test
    void aLateRankDoesNotRaiseTheBandwidthAboveWhatTheUplinkCarries() {
        Result result = Sim.run(
                STAR,
                "topology={kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 4, link: 100G}",
                "nic.cc=none",
                "traffic.0={steps: [{collective: allreduce, size: 1MiB, over: {size: 2}},"
                        + " {collective: all-to-all, size: 2MiB}]}",
                "faults=[{kind: slow-link, link: [h7, leaf1], rate: 1%, for: 1ms}]");
        // Sixteen of the 56 messages cross the uplink, and each rank sends seven.
        assertThat(result.collectives().get(1).busbwGBps()).isLessThanOrEqualTo(PAYLOAD_BYTES_PER_NS * 7 / 16);
    }

    @Test
    void eachIterationHasItsOwnTime() {
        CollectiveResult result = only(
                "nic.cc=none",
                "traffic.0={collective: allreduce, size: 1MiB, repeat: 3, compute: 2ms}",
                "faults=[{kind: slow-link, link: [h5, s0], rate: 25%, at: 2ms, for: 1500us}]");
        List<Double> timesUs = result.iterations().stream()
                .map(CollectiveResult.IterationResult::timeUs)
                .toList();
        assertThat(timesUs.get(1)).isGreaterThan(3 * timesUs.get(0));
        assertThat(timesUs.get(2)).isLessThan(1.1 * timesUs.get(0));
        assertThat(result.timeUs()).isCloseTo((timesUs.get(0) + timesUs.get(1) + timesUs.get(2)) / 3, within(1e-6));
        assertThat(result.slowestLink()).isIn("h5>s0", "s0>h5");
    }

    @Test
    void aCollectiveThatBreaksHasNoBandwidthAndNamesTheLink() {
        Result result = Sim.run(STAR, "nic.timeout=100us", "faults=[{kind: link-down, link: [h5, s0], at: 100us}]");
        CollectiveResult broken = result.collectives().get(0);
        assertThat(broken.busbwGBps()).isNull();
        assertThat(broken.failed()).isTrue();
        assertThat(broken.slowestRank()).isEqualTo(5);
        assertThat(broken.slowestLink()).isIn("h5>s0", "s0>h5");
        assertThat(result.total().failedFlows()).isEqualTo(8);
    }
}
