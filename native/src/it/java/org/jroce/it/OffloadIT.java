package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import org.jroce.verbs.Transport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code --offload} between two jroce processes, with the GSO batches left whole and with them cut on the way. */
class OffloadIT {
    private static final String FLAGS = " --verify --counters" + Jroce.NO_ACK_TIMEOUT;
    private static final String DATA = Pcap.ROCE + " && infiniband.bth.opcode != 17 && !(" + Pcap.CNP + ")";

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
    void gsoBatchesThatAStoppedReceiverHasNoRoomForCountAsOverflows() {
        DeviceOptions.Builder offloading = DeviceOptions.builder().offload().noCongestionControl();
        DeviceOptions.Builder stopped = DeviceOptions.builder().threading(Threading.CALLER);
        try (JroceEnd sender = new JroceEnd(lan.client, offloading.build());
                JroceEnd receiver = new JroceEnd(lan.server, stopped.build())) {
            // A UC request completes without an answer. These 64 MiB are eight times what the receive ring holds.
            End.join(sender, receiver, new QpSettings().transport(Transport.UC).pathMtu(4096));
            sender.assertCompletes(sender.postWrites(receiver, 256, 256 << 10));

            receiver.runUntilIdle();

            assertThat(receiver.counter("offload_rx_trains")).isLessThan(sender.counter("offload_tx_trains"));
            assertThat(receiver.counter("rx_ring_overflow")).isPositive();
            assertThat(receiver.counter("rx_truncated")).isZero();
        }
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
        String flags = "-n 1000 --offload" + FLAGS + "-u 16";
        Program server = lan.startServer(flags);
        Report client = Report.of(lan.startClient(flags));

        assertThat(Report.of(server).verifiedBytes()).isEqualTo(1000 * 65_536);
        lan.bridge.assertDroppedBothWays();
        assertThat(client.counter("retransmitted_packets")).isGreaterThanOrEqualTo(lan.bridge.dropped(Lan.CLIENT_PORT));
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
