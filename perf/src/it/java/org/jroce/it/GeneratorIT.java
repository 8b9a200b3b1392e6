package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the traffic generator has beyond perftest, between two jroce processes. */
class GeneratorIT {
    private static final String WRITES = "infiniband.bth.opcode >= 6 && infiniband.bth.opcode <= 11";
    private static final String LIVE_LINE =
            "(?m)^jroce: [-\\d]{10}T[:.\\d]{12}Z  \\d+ s  \\d+\\.\\d{3} Gb/s  \\d+ msg/s"
                    + "  resends %s  CNPs in %s, out %s$";
    private static final String ANY = "\\d+";
    private static final String SOME = "[1-9]\\d*";

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void framesCarryTheChosenSourcePortsAndTags() {
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("headers.pcap"));
        String flags = "-s 100 -n 10 -q 4 --verify --vlan 100" + Jroce.LONG_TIMEOUTS;

        Program server = lan.startServer(flags + "-S 2 --udp_sport 1234");
        Report.of(lan.startClient(flags + "-S 5 --udp_sport 50000,50010-50011"));
        Report.of(server);

        Pcap pcap = recorder.finish(lan.client, Lan.SERVER);
        assertThat(pcap.distinct(Pcap.ROCE, "ip.src", "vlan.id", "vlan.priority", "udp.srcport"))
                .containsExactlyInAnyOrder(
                        Lan.CLIENT + " 100 5 50000",
                        Lan.CLIENT + " 100 5 50010",
                        Lan.CLIENT + " 100 5 50011",
                        Lan.SERVER + " 100 2 1234");
        assertThat(pcap.distinct(WRITES, "udp.srcport", "infiniband.bth.destqp"))
                .extracting(flow -> Program.words(flow).get(0))
                .as("the port of each QP")
                .containsExactlyInAnyOrder("50000", "50010", "50011", "50000");
    }

    @Test
    void theLiveLineTellsOfResendsAndCnps() {
        RuntimeFolder folder = new RuntimeFolder(directory.resolve("run"));
        String command = "write_bw -d wire0 --warm_up 0 -D 600 --rate_limit 20Mbps" + Jroce.LONG_TIMEOUTS;
        lan.bridge.dropOnce(Lan.CLIENT_PORT, 1);
        lan.bridge.markCongestion(Lan.CLIENT_PORT);
        Program server = folder.jroce(lan.server, command).awaitOutput("listening");
        Program client = folder.jroce(lan.client, command + Lan.SERVER);

        client.awaitError(LIVE_LINE.formatted(SOME, ANY, "0"));
        client.awaitError(LIVE_LINE.formatted(ANY, SOME, "0"));
        server.awaitError(LIVE_LINE.formatted("0", "0", SOME));

        assertThat(client.signal("INT").await().out()).doesNotContain("msg/s");
    }

    @Test
    void ctrlCEndsAnEndlessRunAndLeavesItsRowsAsJson() {
        Path clientFile = directory.resolve("client.json");
        Path serverFile = directory.resolve("server.json");
        String flags = "--run_infinitely -D 1 -s 4K --rate_limit 20Mbps --verify" + Jroce.LONG_TIMEOUTS;
        Program server = lan.startServer(flags, "--out_json_file", serverFile);
        Program client = lan.startClient(flags, "--out_json_file", clientFile).awaitOutput("\n 4096 ");
        lan.bridge.awaitPassed(Lan.SERVER_PORT, 1);

        client.signal("INT");

        assertThat(Failure.of(client, 130)).isEqualTo("jroce: interrupted\n");
        JsonNode report = JsonOutput.of(clientFile);
        long rows = client.await()
                .out()
                .lines()
                .filter(line -> line.startsWith(" 4096 "))
                .count();
        assertThat(report.get("all_results")).hasSize((int) rows).last().isEqualTo(report.get("results"));
        assertThat(report.at("/results/MsgSize").asInt()).isEqualTo(4096);
        assertThat(report.at("/settings/extent").asText()).isEqualTo("endless");
        assertThat(report.at("/counters/tx_packets").asLong()).isPositive();
        assertThat(report.get("error").asText()).isEqualTo("interrupted");

        // Such a run ends only when the client leaves, so the server reports no failure.
        server.await().succeeded();
        assertThat(JsonOutput.of(serverFile).at("/responder/messages").asLong()).isPositive();
    }

    @Test
    void theWarmUpPutsNoFrameOnAnyInterface() {
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("warm.pcap"));
        List<Namespace> hosts = List.of(lan.client, lan.server);
        List<String> linksBefore = hosts.stream().map(GeneratorIT::links).toList();
        String flags = "--warm_up 0.5 -s 100 -n 5 --counters" + Jroce.LONG_TIMEOUTS;

        Program server = lan.startServer(flags);
        Report client = Report.of(lan.startClient(flags));

        assertThat(client.result().err()).isEmpty();
        assertThat(Report.of(server).result().err()).doesNotContain("warning");
        assertThat(hosts.stream().map(GeneratorIT::links)).containsExactlyElementsOf(linksBefore);
        Pcap pcap = recorder.finish(lan.client, Lan.SERVER);
        assertThat(pcap.distinct(WRITES, "infiniband.bth.psn")).hasSize(5);
        // The kernels themselves send ARP, ICMPv6 and IGMP.
        String expected = "arp || icmpv6 || igmp || tcp.port == 18515 || udp.dstport == 9";
        assertThat(pcap.count("!(" + expected + ") && ip.src != " + Lan.SERVER))
                .isEqualTo(client.counter("tx_packets"));
        assertThat(pcap.count("!(" + expected + ") && !(infiniband.bth.opcode in {10, 17})"))
                .isZero();
    }

    /** The names of the interfaces, and all that loopback has carried. */
    private static String links(Namespace host) {
        return host.ip("-brief link") + host.ip("-statistics link show lo");
    }
}
