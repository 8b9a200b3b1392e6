package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code --offload} between two jroce processes, with the GSO batches left whole and with them cut on the way. */
class OffloadIT {
    private static final String FLAGS = " --verify --counters" + Jroce.PATIENT;
    private static final String DATA = Pcap.ROCE + " && infiniband.bth.opcode != 17";

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void aReceiverWithoutTheFlagTakesGsoBatchesApartAndItsCaptureShowsSinglePackets() {
        Path file = directory.resolve("received.pcap");
        Program server = lan.startServer("-n 20" + FLAGS, "--pcap", file);
        Report client = Report.of(lan.startClient("-n 20 --offload" + FLAGS));
        Report receiver = Report.of(server);

        assertThat(receiver.verifiedBytes()).isEqualTo(20 * 65_536);
        assertThat(receiver.counter("offload_rx_trains")).isPositive().isEqualTo(client.counter("offload_tx_trains"));
        assertThat(receiver.counter("rx_packets")).isEqualTo(client.counter("tx_packets"));
        Pcap pcap = new Pcap(file);
        assertThat(pcap.count(DATA)).isEqualTo(client.counter("tx_packets"));
        pcap.assertScapyAgreesWithEveryIcrc();
    }

    @Test
    void trainsThatAStoppedReceiverHasNoRoomForCountAsOverflows() {
        String flags = "-D 3 -t 1000 --window 0 --counters -u 18";
        Program server = lan.startServer(flags);
        Program client = lan.startClient(flags + " --offload --cc none").awaitOutput("#bytes");
        server.signal("STOP");
        Wait.pause(Duration.ofMillis(500));
        server.signal("CONT");
        client.await().succeeded();

        Report receiver = Report.of(server);
        assertThat(receiver.counter("rx_ring_overflow")).isPositive();
        assertThat(receiver.counter("rx_truncated")).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "write_bw -s 65536 -n 10,160",
        "write_bw -s 8 -n 300,300",
        "send_bw -s 20001 -n 10 -m 1024 --vlan 7,200",
        "send_bw -s 100 -n 200 -c UD,200",
        "read_bw -s 40000 -n 10 --ipv6,110"
    })
    void withTheVethsOffloadsOffTheWireCarriesValidSingleFrames(String line, int packets) {
        Needs.programs("ethtool");
        for (Namespace host : List.of(lan.client, lan.server)) {
            host.run(Program.words("ethtool -K wire0 tx off tx-udp-segmentation off gso off"))
                    .succeeded();
            host.ip("address add 2001:db8::" + (host.equals(lan.client) ? 1 : 2) + "/64 dev wire0 nodad");
        }
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("wire.pcap"));
        List<String> words = Program.words(line + " -d wire0 --offload --warm_up 0" + FLAGS);
        Program server = lan.server.start(Jroce.LAUNCHER, words).awaitOutput("listening");
        Report client = Report.of(lan.client.start(Jroce.LAUNCHER, words, Lan.SERVER));
        Report other = Report.of(server);

        assertThat(client.verifiedBytes()).isEqualTo(client.messages() * client.messageBytes());
        assertThat(client.counter("offload_tx_trains") + other.counter("offload_tx_trains"))
                .isPositive();
        assertThat(client.counter("offload_rx_trains") + other.counter("offload_rx_trains"))
                .isZero();
        Pcap pcap = recorder.finish(lan.client, Lan.SERVER);
        assertThat(pcap.distinct(DATA, "infiniband.bth.opcode", "infiniband.bth.psn"))
                .hasSize(packets);
        assertThat(pcap.distinct(DATA + " && udp.checksum != 0", "udp.checksum.status"))
                .as("1 is good")
                .containsExactly("1");
        if (!line.contains("ipv6")) {
            pcap.assertScapyAgreesWithEveryIcrc();
        }
    }

    @Test
    void lostGsoBatchesAreSentAgain() {
        lan.bridge.loseOnePercent();
        Program server = lan.startServer("-n 1000 --offload --verify --counters");
        Report client = Report.of(lan.startClient("-n 1000 --offload --verify --counters"));

        assertThat(Report.of(server).verifiedBytes()).isEqualTo(1000 * 65_536);
        assertThat(client.counter("retransmitted_packets")).isPositive();
    }

    @Test
    void aKernelThatRefusesGsoBatchesGetsSinglePacketsAndTheUserIsTold() {
        String rules = "add table netdev narrow; add chain netdev narrow out { type filter hook egress device wire0"
                + " priority 0; }; add rule netdev narrow out meta length > 5000 drop";
        lan.client.run("nft", rules).succeeded();
        Program server = lan.startServer("-n 20" + FLAGS);
        Report client = Report.of(lan.startClient("-n 20 --offload" + FLAGS));

        assertThat(client.result().err()).contains("warning: offload is off, since the kernel refused a GSO batch");
        assertThat(client.counter("tx_refused_discards")).isZero();
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(20 * 65_536);
    }

    @Test
    void aKernelThatIsTooOldIsNamedAtTheStart() {
        Program server = lan.startServer("-n 20" + FLAGS);
        Report client = Report.of(lan.client.start(
                "env",
                "JROCE_JAVA_OPTS=-Dos.version=5.15.0",
                Jroce.LAUNCHER,
                Program.words("write_bw -d wire0 --warm_up 0 -n 20 --offload" + FLAGS + Lan.SERVER)));

        assertThat(client.result().err()).contains("Linux does from 6.2 on");
        assertThat(client.counter("offload_tx_trains")).isZero();
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(20 * 65_536);
    }
}
