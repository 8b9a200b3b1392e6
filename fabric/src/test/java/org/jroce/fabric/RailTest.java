package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.topology.Paths;
import org.jroce.fabric.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RailTest {
    private static final String RAIL = """
            topology: {kind: rail, servers: 128, link: 400GbE}
            switch: {buffer: 64MB}
            traffic: [{from: 0, to: 9, size: 1MB}]
            """;

    private static Topology topology(String... changes) {
        return Scenario.of(Sim.study(RAIL, changes).documentOf(0)).topology();
    }

    private static String peersOf(Topology topology, int node) {
        return topology.ends().get(node).stream().map(Topology.CableEnd::name).collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            seed=1                                 | 32 | 16 | 0  | 2048 | leaf9
            topology.rail_optimized=false          | 32 | 16 | 0  | 2048 | leaf8
            topology.oversubscription=2:1          | 32 | 8  | 0  | 1536 | leaf9
            topology.uplink=800G                   | 32 | 8  | 0  | 1536 | leaf9
            topology.spines=4                      | 32 | 4  | 0  | 2048 | leaf9
            topology.tiers=3                       | 32 | 32 | 16 | 3072 | leaf9
            topology.planes=2                      | 64 | 32 | 0  | 4096 | leaf9 leaf41
            """)
    void aPodHasTheseSwitchesAndLinks(String change, int leaves, int spines, int cores, int links, String peers) {
        Topology pod = topology(change);
        assertThat(Stream.of("leaf", "spine", "core").map(tier -> (int) pod.switches().stream()
                        .filter(name -> name.startsWith(tier))
                        .count()))
                .containsExactly(leaves, spines, cores);
        assertThat(pod.cables()).hasSize(links);
        assertThat(peersOf(pod, 8 * 33 + 1)).isEqualTo(peers);
    }

    @Test
    void aWayCrossesOnlyTheTiersThatItMust() {
        Paths paths = new Paths(topology("topology.tiers=3", "topology.core_oversubscription=4"));
        assertThat(Stream.of(8, 9, 256, 512).map(host -> paths.between(0, host).size()))
                .containsExactly(2, 4, 4, 6);
    }

    @Test
    void aHostsQpsTakeItsPlanesInTurnAndNoWayLeadsThroughAHost() {
        String planes = "topology={kind: custom, hosts: 3, link: 10G, switches: [a, b, c],"
                + " links: [[0, a], [0, b], [1, a], [1, b], [2, c]]}";
        double oneGbps = Sim.gbps(Sim.run(RAIL, planes, "traffic.0.to=1"));
        assertThat(Sim.gbps(Sim.run(RAIL, planes, "traffic.0.to=1", "traffic.0.qps=2")))
                .isCloseTo(2 * oneGbps, withinPercentage(1));
        String joinedByAHost = planes.replace("[2, c]", "[2, b]");
        assertThat(Sim.run(RAIL, joinedByAHost, "traffic.0.to=2", "duration=20us")
                        .dropsByReason())
                .containsOnlyKeys("no_route");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            topology.cable=5m             | 25    | 25
            topology.delay=2.5 m          | 13    | 13
            topology.cable=2km            | 10000 | 10000
            topology.cable=100ns          | 100   | 100
            topology.uplink_cable=40 meters | 1000  | 200
            """)
    void aCableMayBeALength(String change, long hostNs, long uplinkNs) {
        List<Topology.Cable> cables = topology(change).cables();
        assertThat(List.of(
                        cables.get(0).delayNs(), cables.get(cables.size() - 1).delayNs()))
                .containsExactly(hostNs, uplinkNs);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            topology.servers=2049           | has 16,392 NICs, and may have from 2 to 16384
            topology.oversubscription=3:1   | 10.67 uplinks
            topology.oversubscription=1:0   | such as 2:1 or 2
            topology.spines=5               | must divide the 32 uplinks of a leaf
            topology.servers_per_pod=64     | needs tiers: 3
            topology.cable=5                | is not a length such as 5m
            topology.uplink=1G              | and may have at most 4096 and 131072
            """)
    void aMistakeIsNamed(String change, String message) {
        assertThatThrownBy(() -> Sim.study(RAIL, change)).hasMessageContaining(message);
    }

    @Test
    void railsKeepAJobOffTheSpines() {
        Map<String, Result> cases = Sim.builtIn("rails");
        assertThat(cases.get("rail-optimised").collectives().get(2).busbwGBps()).isGreaterThan(48);
        assertThat(cases.get("leaf-per-rack").collectives().get(2))
                .matches(data -> data.busbwGBps() < 25 && data.slowestLink().contains("spine"));
    }
}
