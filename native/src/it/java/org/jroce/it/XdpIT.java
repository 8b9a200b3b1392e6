package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jroce.verbs.DeviceOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code --xdp}, and how it shares an interface with others. */
class XdpIT {
    private static final DeviceOptions XDP = DeviceOptions.builder().xdp().build();
    private static final String FLAGS = " --xdp --verify --counters" + Jroce.LONG_TIMEOUTS;

    @RegisterExtension
    final Lan lan = new Lan();

    @ParameterizedTest
    @CsvSource({"1500,write_bw -n 200", "9000,read_bw -n 800 --ipv6", "9000,send_bw -n 400 -b -R"})
    void dataSurvivesLoss(int mtuBytes, String line) {
        lan.setMtu(mtuBytes);
        for (Bridge.Port port : Bridge.Port.values()) {
            lan.middle.ip("link set " + port.device() + " mtu " + mtuBytes);
        }
        lan.addIpv6();
        lan.bridge.loseFivePercentOfData();
        String command = line + " -s 10000 -d wire0 --warm_up 0" + FLAGS + "-u 14";
        Program server = Jroce.start(lan.server, command).awaitOutput("listening");
        Report client = Report.of(Jroce.start(lan.client, command, Lan.SERVER));
        Report other = Report.of(server);

        assertThat(client.result().out()).contains("AF_XDP (native, copy)");
        assertThat(client.verifiedBytes()).isGreaterThanOrEqualTo(client.messages() * 10_000);
        lan.bridge.assertDroppedBothWays();
        for (Report end : List.of(client, other)) {
            assertThat(end.counter("xdp_tx_frames"))
                    .isGreaterThanOrEqualTo(end.counter("tx_packets") / 2)
                    .isPositive();
            assertThat(end.counter("xdp_rx_frames"))
                    .isGreaterThanOrEqualTo(end.counter("rx_packets") / 2)
                    .isPositive();
        }
    }

    @Test
    void aDeviceWithoutTheFlagKeepsItsPacketsOnTheSameInterface() {
        try (JroceEnd fast = new JroceEnd(lan.server, XDP);
                JroceEnd plain = new JroceEnd(lan.server);
                JroceEnd peer = new JroceEnd(lan.client)) {
            write(peer, plain);
            assertThat(fast.counter("xdp_rx_frames")).isZero();

            write(peer, fast);
            assertThat(fast.counter("xdp_rx_frames"))
                    .isEqualTo(fast.counter("rx_packets"))
                    .isPositive();
        }
        assertThat(lan.server.ip("link show wire0")).doesNotContain("xdp");
    }

    @Test
    void aDriverWithoutXdpGetsTheGenericMode() {
        lan.client.ip("address flush dev wire0");
        lan.client.ip("link add wire1 link wire0 up type macvlan");
        lan.client.ip("address add " + Lan.CLIENT + "/24 dev wire1");
        Program server = lan.startServer("-n 20" + FLAGS);
        Report client = Report.of(Jroce.writeBw(lan.client, "-d wire1 -n 20" + FLAGS + Lan.SERVER));

        assertThat(client.result().out()).contains("AF_XDP (generic, copy)");
        assertThat(client.counter("xdp_rx_frames"))
                .isEqualTo(client.counter("rx_packets"))
                .isPositive();
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(20 * 65_536);
    }

    @Test
    void aKilledProcessLeavesNoProgramAndALiveOneIsNotReplaced() {
        Program server = lan.startServer("--xdp");
        String attached = lan.server.ip("link show wire0");
        assertThat(attached).contains("xdp");

        assertThatThrownBy(() -> new JroceEnd(lan.server, XDP))
                .hasStackTraceContaining("wire0 has an XDP program already")
                .hasStackTraceContaining("Drop --xdp");
        assertThat(lan.server.ip("link show wire0")).isEqualTo(attached);

        server.signal("KILL").await();
        Wait.until(
                () -> "the program's removal",
                () -> !lan.server.ip("link show wire0").contains("xdp"));
    }

    @Test
    void withoutThePrivilegeItNamesTheFlagToDrop() {
        List<String> rawOnly = Program.words("setpriv --bounding-set -all,+net_raw,+dac_override");

        ProgramResult result = lan.client.run(rawOnly, Jroce.LAUNCHER, Program.words("write_bw -d wire0 --xdp"));

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).containsSubsequence("CAP_BPF", "Drop --xdp");
    }

    @Test
    void doctorKnowsThatTheBuffersCannotBeLocked() {
        List<String> cannotLock = Program.words("prlimit --memlock=8388608 setpriv --bounding-set -ipc_lock");

        assertThat(lan.client.run(cannotLock, Jroce.LAUNCHER, "doctor").out()).containsPattern("note  XDP .*ulimit -l");
    }

    @Test
    void itSendsAgainAfterTheLinkWasDown() {
        try (JroceEnd fast = new JroceEnd(lan.client, XDP);
                JroceEnd peer = new JroceEnd(lan.server)) {
            write(fast, peer);
            lan.client.ip("link set wire0 down");
            lan.client.ip("link set wire0 up");
            lan.client.awaitCarrier("wire0");
            long before = fast.counter("xdp_rx_frames");

            write(fast, peer);

            assertThat(fast.counter("xdp_rx_frames")).isGreaterThan(before);
        }
    }

    private static void write(JroceEnd from, JroceEnd to) {
        End.join(from, to, new QpSettings());
        new Transfer(from, to, Transfer.WRITES_AND_SENDS, 8, 20_001).run();
    }
}
