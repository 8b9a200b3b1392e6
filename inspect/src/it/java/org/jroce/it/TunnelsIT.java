package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code inspect} finds the RoCE that tshark finds, in tunnels that scapy and the kernel have made. */
class TunnelsIT {
    @TempDir
    Path folder;

    /** Returns the analysis. */
    private static JsonNode assertAgreesWithTshark(Pcap pcap) {
        List<String> theirs = pcap
                .fields(
                        "infiniband.bth && !icmp",
                        "frame.number",
                        "infiniband.bth.opcode",
                        "infiniband.bth.destqp",
                        "infiniband.bth.psn")
                .stream()
                .map(row -> row.stream().map(Integer::decode).toList() + " ok")
                .toList();
        JsonNode analysis = JsonOutput.of(Program.run(Jroce.LAUNCHER, "inspect", "--json", pcap.file())
                .succeeded()
                .out());
        assertThat(analysis.get("frames"))
                .map(frame -> Stream.of("frame", "opcode", "qp", "psn")
                                .map(key -> frame.get(key).asInt())
                                .toList() + " " + frame.get("icrc").asText())
                .isEqualTo(theirs);
        return analysis;
    }

    @Test
    void everyTunnelThatScapyBuilds() {
        Needs.scapy();
        Path file = folder.resolve("tunnels.pcap");
        List<String> names = Program.run(Jroce.ROOT.resolve("tools/scapy-tunnels"), file)
                .succeeded()
                .out()
                .lines()
                .toList();

        assertThat(assertAgreesWithTshark(new Pcap(file)).get("frames")).hasSameSizeAs(names);
    }

    /** The capture has each packet twice: at the VXLAN device, and in its tunnel. */
    @Test
    void theKernelsVxlan() {
        try (Namespace client = Namespace.create("client");
                Namespace server = Namespace.create("server")) {
            client.cable("under0", server, "under0", 1500);
            addVxlan(client, 1, 2);
            addVxlan(server, 2, 1);
            Recorder recorder = new Recorder(server, "any", folder.resolve("vxlan.pcap"));
            String flags = "-d wire0 -n 20 -m 1024 -s 8192 -t 4 -u 18 ";
            Program listener = Jroce.server(server, flags);
            Jroce.writeBw(client, flags + "--fault drop,psn=13 198.18.0.2")
                    .await()
                    .succeeded();
            listener.await().succeeded();

            JsonNode analysis = assertAgreesWithTshark(recorder.finish(client, "198.19.0.2"));

            assertThat(analysis.get("findings"))
                    .map(finding -> finding.get("kind").asText())
                    .containsExactly("copies", "lost");
            assertThat(analysis.get("connections")).singleElement().satisfies(connection -> {
                assertThat(connection.get("tunnel_id").asInt()).isEqualTo(42);
                assertThat(connection.get("payload_bytes").asInt()).isEqualTo(20 * 8192);
            });
        }
    }

    private static void addVxlan(Namespace host, int own, int other) {
        host.ip("address add 198.19.0." + own + "/24 dev under0");
        Needs.toSucceed(
                "VXLAN in the kernel",
                Program.words("ip -n %s link add wire0 up type vxlan id 42 dstport 4789 dev under0 remote 198.19.0.%d"
                        .formatted(host.name(), other)));
        host.ip("address add 198.18.0." + own + "/24 dev wire0");
    }
}
