package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jroce.fabric.Sim.gbps;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.scenario.BuiltIn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the review says will happen is checked by simulating it. */
class ReviewTest {
    private static final String STAR = """
            topology: {kind: star, hosts: 9, link: 100G, delay: 1us}
            switch: {buffer: 4MB, queues: {3: {pfc: true, xoff: 100KB, ecn: 40KB}}}
            nic: {mtu: 4096}
            traffic:
              - {from: 0-3, to: 8, size: 1MB, repeat: forever}
            duration: 300us
            """;
    private static final String TWO_SWITCHES = "topology={kind: custom, hosts: 9, link: 100G, switches: [a, b], links:"
            + " [[0, a], [1, a], [2, a], [3, a], {between: [a, b], link: 400G}, [4, b], [5, b], [6, b], [7, b],"
            + " [8, b]]}";

    private static List<SimFinding> review(String... changes) {
        return Sim.study(STAR, changes).variants().get(0).review();
    }

    private static String textOf(String kind, String... changes) {
        List<SimFinding> found = review(changes);
        assertThat(found).map(SimFinding::kind).contains(kind);
        return found.stream()
                .filter(finding -> finding.kind().equals(kind))
                .map(SimFinding::text)
                .collect(Collectors.joining("\n"));
    }

    private static String[] with(String[] changes, String... more) {
        return Stream.concat(Stream.of(changes), Stream.of(more)).toArray(String[]::new);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "seed=1",
                TWO_SWITCHES,
                "switch.dscp={3: 3, 26: 0}",
                "switch.queues={}",
                "switch.queues={all: {pfc: true, ecn: 40KB}}",
                "switch.queues.3.headroom=60KB",
                "traffic.0.vlan=5;switch.trust=vlan",
                "traffic.1={pattern: probe, from: 4, to: 8, priority: 0}",
                "traffic.0.priority=1;nic.recovery=selective",
                "switch.queues.3.ecn=off;nic.cc=timely"
            })
    void soundSettingsGetNoFinding(String changes) {
        assertThat(review(changes.split(";"))).isEmpty();
        assertThat(Sim.run(STAR, changes.split(";")).dropsByReason()).doesNotContainKey("headroom_full");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nic.dscp={};switch.dscp={26: 1};traffic.0.dscp=26|dscp_mismatch|queue_full"
                        + "|At s0>h0 and 8 other ports, traffic with DSCP 26 is lossless at the NIC (priority 3) and"
                        + " not at this port (priority 1).",
                "switch.dscp={3: 3};traffic.0.dscp=3;nics.2.dscp={}|dscp_mismatch|headroom_full"
                        + "|At s0>h2, traffic with DSCP 3 is lossless at this port (priority 3) and not at the NIC",
                "switch.queues.4.pfc=true;nic.dscp={26: 4};traffic.0.dscp=26|dscp_mismatch|headroom_full"
                        + "|has priority 4 at the NIC and 3 at this port",
                "switch.trust=vlan|dscp_mismatch|queue_full|Set switch.trust to dscp",
                "traffic.0.vlan=5;traffic.0.priority=1;traffic.0.dscp=26|dscp_mismatch|headroom_full"
                        + "|Set switch.trust to vlan",
                "nic.pfc=off|pfc_mismatch|headroom_full|Add 3 to nic.pfc",
                "nic.pfc=3;switch.queues.3.pfc=off|pfc_mismatch|queue_full|Set switch.queues.3.pfc to true",
                TWO_SWITCHES + ";switches.b.dscp={26: 1};traffic.0.dscp=26|dscp_mismatch|queue_full"
                        + "|At b>a, traffic with DSCP 26 is lossless at the switch before (priority 3)",
                "switch.ports.h8.queues.3.pfc=off|lossy_traffic|queue_full|At s0>h8, traffic with DSCP 26 is in the"
                        + " lossy queue 3, although it is lossless at other ports",
                "traffic.0.priority=1|lossy_traffic|queue_full|although queue 3 is lossless",
                "switch.queues.3.headroom=20KB|headroom|headroom_full|Set switch.queues.3.headroom to 60KB or more"
            })
    void whatIsSaidToDropDoes(String changes, String kind, String reason, String text) {
        String[] all = with(changes.split(";"), "nic.cc=none");
        assertThat(textOf(kind, all)).contains(text);
        assertThat(Sim.run(STAR, all).dropsByReason()).containsKey(reason);
    }

    @Test
    void aDscpThatOneSideMapsCountsWithoutTraffic() {
        assertThat(textOf("dscp_mismatch", "nic.dscp={}", "switch.dscp={3: 3, 4: 3, 5: 3, 7: 3, 9: 2}"))
                .contains("DSCPs 3-5, 7 is lossless");
    }

    /** 25,000 bytes on the cable, 394 quanta of 64 bytes and two frames come to 58 KiB. */
    @Test
    void headroomThatOnlyTheSimulatorIsContentWithIsNamed() {
        String[] changes = {"switch.queues.3.headroom=45KB", "nic.cc=none"};
        assertThat(textOf("hardware_headroom", changes)).contains("is 45 KB", "59.39 KB arrive");
        assertThat(Sim.run(STAR, changes).drops()).isZero();
    }

    /** With so many senders and one more, it compares when the first pause and the first mark come. */
    @ParameterizedTest
    @CsvSource({"100KB,450KB,4", "{alpha: 1/32},450KB,4", "{alpha: 1/16},480KB,2"})
    void ecnComesAfterPfcUpToTheSendersThatItSays(String xoff, String kmin, int senders) {
        String[] changes = {"switch.queues.3.xoff=" + xoff, "switch.queues.3.ecn=" + kmin};
        assertThat(textOf("ecn_after_pfc", changes)).contains("It takes " + (senders + 1) + " to get a mark");
        assertThat(marksAtFirstPause(with(changes, "traffic.0.from=0-" + (senders - 1))))
                .isZero();
        assertThat(marksAtFirstPause(with(changes, "traffic.0.from=0-" + senders)))
                .isPositive();
    }

    private static long marksAtFirstPause(String... changes) {
        return IntStream.rangeClosed(1, 100)
                .mapToObj(us -> Sim.run(STAR, with(changes, "duration=" + us + "us")))
                .filter(result -> result.pauseFrames() > 0)
                .findFirst()
                .orElseThrow()
                .marks();
    }

    @Test
    void oneFasterPortIsEnoughToCongest() {
        String ecn = "switch.queues.3.ecn=150KB";
        assertThat(review(ecn)).isEmpty();
        assertThat(textOf("ecn_after_pfc", ecn, TWO_SWITCHES)).contains("pauses 1 sending port when");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "switch.queues.3.ecn=off|no_ecn",
                "switch.clear_ecn=on|marks_cleared",
                "switch.queues.3.ecn=2MB|ecn_after_pfc",
                "switch.queues.3={limit: 100KB, ecn: 100KB}|ecn_after_drop"
            })
    void whatIsSaidToSlowNoSenderBringsNoCnp(String change, String kind) {
        assertThat(review(change)).map(SimFinding::kind).containsExactly(kind);
        assertThat(Sim.run(STAR, change).cnps()).isZero();
    }

    /** The senders' own ports are congested too, so their CNPs meet a queue. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "switch.dscp={48: 3}|wait behind data, and are paused with it",
                "switch.queues.3.weight=strict;switch.queues.6.weight=1|while the strict queue 3 has data"
            })
    void cnpsInTheWrongQueueComeLate(String changes, String text) {
        String[] back = {
            "traffic.0.from=0-1", "traffic.1={from: 2-7, to: 0, size: 1MB, repeat: forever}", "duration=16us"
        };
        assertThat(textOf("cnp_queue", changes.split(";"))).contains(text);
        assertThat(Sim.run(STAR, with(back, changes.split(";"))).flows().get(0).cnps())
                .isLessThan(Sim.run(STAR, back).flows().get(0).cnps());
    }

    @Test
    void cnpsAmongUnmarkedTrafficAreNamed() {
        assertThat(textOf("cnp_queue", "switch.dscp={48: 0}")).contains("Map DSCP 48 to 6 in switch.dscp");
    }

    @Test
    void sprayingSlowsGoBackN() {
        String[] changes = {
            "topology={kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 4, link: 100G}",
            "traffic.0.to=4-7",
            "switch.balancing=spray"
        };
        assertThat(textOf("reordering", changes)).contains("nic.recovery to selective");
        String[] cured = with(changes, "nic.recovery=selective");
        assertThat(review(cured)).isEmpty();
        Result goBackN = Sim.run(STAR, changes);
        assertThat(goBackN.drops()).isZero();
        assertThat(goBackN.retransmittedPackets()).isPositive();
        assertThat(gbps(goBackN)).isLessThan(gbps(Sim.run(STAR, cured)));
    }

    @Test
    void manyDifferentCablesGiveFewFindings() {
        String links = IntStream.range(0, 40)
                .mapToObj(host -> "{between: [h" + host + ", s0], delay: " + (host + 1) + "us}")
                .collect(Collectors.joining(", ", "topology.links=[", "]"));
        assertThat(review("topology.hosts=40", links, "switch.queues.3.headroom=10KB"))
                .hasSize(13)
                .last()
                .extracting(SimFinding::text)
                .asString()
                .startsWith("At s0>h12 and 27 other ports, there is more");
    }

    @Test
    void onlyTheBuiltInCasesThatShowAMistakeHaveFindings() {
        Map<String, String> kindsByCase = new TreeMap<>();
        for (String name : BuiltIn.NAMES) {
            Study.of(name, BuiltIn.read(name), Study.Choices.NONE)
                    .variants()
                    .forEach(each -> each.review()
                            .forEach(finding ->
                                    kindsByCase.merge(name + " " + each.name(), finding.kind(), String::concat)));
        }
        assertThat(kindsByCase)
                .isEqualTo(Map.of(
                        "ecn-threshold too-high", "ecn_after_pfc",
                        "ecn-hop ecn-off", "no_ecn",
                        "ecn-hop marks-cleared", "marks_cleared",
                        "management in-lossless", "dscp_mismatch",
                        "multipath spray-go-back-n", "reordering"));
    }
}
