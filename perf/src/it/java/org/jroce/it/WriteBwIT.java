package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code write_bw} between two jroce processes. */
class WriteBwIT {
    private static final String SHORT_RUN = "-s 10001 -n 100 --verify --counters" + Jroce.LONG_TIMEOUTS;
    private static final long SHORT_RUN_BYTES = 10_001 * 100;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void aGigabyteArrivesIntactThroughLoss() {
        lan.bridge.loseOnePercent();
        String flags = "-s 64K -n 16384 --verify --counters" + Jroce.LONG_TIMEOUTS + "-u 16";

        Program server = lan.startServer(flags);
        Report client = Report.of(lan.startClient(flags));

        assertThat(client.verifiedBytes()).isEqualTo(1L << 30);
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(1L << 30);
        lan.bridge.assertDroppedBothWays();
        assertThat(lan.bridge.dropped(Lan.CLIENT_PORT))
                .isCloseTo(lan.bridge.passed(Lan.CLIENT_PORT) / 99, withinPercentage(20))
                .isLessThanOrEqualTo(client.counter("retransmitted_packets"));
    }

    @Test
    void framesFindTheirWayThroughAGateway() {
        try (Namespace far = Namespace.create("far")) {
            Namespace router = lan.server;
            router.cable("wire1", far, "wire0", 9000);
            router.ip("address add 198.18.2.1/24 dev wire1");
            router.run("bash", "-c", "echo 1 >/proc/sys/net/ipv4/ip_forward").succeeded();
            far.ip("address add 198.18.2.2/24 dev wire0");
            far.ip("route add default via 198.18.2.1");
            lan.client.ip("route add 198.18.2.0/24 via " + Lan.SERVER);

            Program server = Jroce.server(far, "-d wire0 " + SHORT_RUN);
            assertVerified(Jroce.writeBw(lan.client, "-d wire0 198.18.2.2 " + SHORT_RUN), server);
        }
    }

    @Test
    void loopbackCarriesBothEnds() {
        Program server = Jroce.server(lan.client, "-d lo " + SHORT_RUN);

        assertVerified(Jroce.writeBw(lan.client, "-d lo 127.0.0.1 " + SHORT_RUN), server);
    }

    @Test
    void endsThatSleepOnEventsAreWoken() {
        // With one message at a time, both ends fall asleep between any two.
        Program server = lan.startServer(SHORT_RUN + "-e -t 1");

        assertVerified(lan.startClient(SHORT_RUN + "-e -t 1"), server);
    }

    /** {@code MeterTest} shows in virtual time how long such a run lasts, and what its margins leave out. */
    @Test
    void aTimedRunEndsByItselfAndBothEndsReportIt() {
        int sendDepth = 8;
        String flags = "-D 2 -f 0 --report_gbits --counters -t " + sendDepth + Jroce.LONG_TIMEOUTS;
        Program serving = lan.startServer(flags);

        Report client = Report.of(lan.startClient(flags));

        Report server = Report.of(serving);
        assertThat(server.result().out()).contains("BW average[Gb/sec]");
        long served = server.counter("rx_write_requests");
        assertThat(client.messages())
                .as("all messages but those that were in flight at the end")
                .isBetween(served - sendDepth, served)
                .isEqualTo(server.messages());
    }

    @ParameterizedTest
    @CsvSource({"512, 4096", "2048, 512"})
    void theSmallerPathMtuWins(int clientMtuBytes, int serverMtuBytes) {
        Program server = lan.startServer(SHORT_RUN + "-m " + serverMtuBytes);

        Report client = assertVerified(lan.startClient(SHORT_RUN + "-m " + clientMtuBytes), server);

        assertThat(client.pathMtuBytes()).isEqualTo(512);
        assertThat(client.counter("tx_request_packets") - client.counter("retransmitted_packets"))
                .isEqualTo(100 * 20);
    }

    @ParameterizedTest
    @CsvSource({"dcqcn, 2", "none, 0"})
    void theTrafficClassSetsTheDscpAndDcqcnAddsEct(String congestionControl, String ecn) {
        Recorder recorder = lan.bridge.record(Lan.SERVER_PORT, directory.resolve("tclass.pcap"));
        String flags = SHORT_RUN + "--tclass 104 --cc " + congestionControl;

        Program server = lan.startServer(flags);
        assertVerified(lan.startClient(flags), server);

        Pcap pcap = recorder.finish(lan.client, Lan.SERVER);
        assertThat(pcap.fields("infiniband.bth.opcode <= 11", "ip.dsfield.dscp", "ip.dsfield.ecn"))
                .containsOnly(List.of("26", ecn));
        assertThat(pcap.fields("infiniband.bth.opcode == 17", "ip.dsfield.dscp"))
                .containsOnly(List.of("26"));
    }

    @Test
    void eachQueuePairKeepsASourcePortOfItsOwn() {
        Path file = directory.resolve("ports.pcap");
        Program server = lan.startServer("-s 100 -n 10 -q 4" + Jroce.LONG_TIMEOUTS);
        Report.of(lan.startClient("-s 100 -n 10 -q 4" + Jroce.LONG_TIMEOUTS, "--pcap", file));
        Report.of(server);

        Set<List<String>> flows =
                Set.copyOf(new Pcap(file).fields("ip.src == " + Lan.CLIENT, "infiniband.bth.destqp", "udp.srcport"));

        assertThat(flows).hasSize(4).extracting(flow -> flow.get(0)).doesNotHaveDuplicates();
        assertThat(flows)
                .extracting(flow -> Integer.parseInt(flow.get(1)))
                .doesNotHaveDuplicates()
                .allMatch(port -> port >= 0xC000);
    }

    @Test
    void theTraceTellsOfALossAndItsRepair() {
        lan.bridge.dropOnce(Lan.CLIENT_PORT, 1);
        String flags = "-s 10001 -n 5 --trace" + Jroce.LONG_TIMEOUTS;

        Program serving = lan.startServer(flags);
        ProgramResult client = lan.startClient(flags).await().succeeded();
        ProgramResult server = serving.await().succeeded();

        assertThat(client.err()).containsSubsequence("sent", "received", "NAK", "going back", "sent", "completed");
        assertThat(server.err()).containsSubsequence("received", "out_of_sequence", "sent", "NAK");
        assertThat(client.out()).doesNotContain("going back");
    }

    @Test
    void neitherKernelAnswersRoceWithIcmp() {
        Program server = lan.startServer(SHORT_RUN);
        assertVerified(lan.startClient(SHORT_RUN), server);

        assertThat(portUnreachablesSentBy(lan.client)).isZero();
        assertThat(portUnreachablesSentBy(lan.server)).isZero();

        // Once jroce has gone, the same count does move.
        lan.client.run("bash", "-c", "echo >/dev/udp/" + Lan.SERVER + "/4791").succeeded();
        Wait.until(() -> "a port unreachable", () -> portUnreachablesSentBy(lan.server) > 0);
    }

    @ParameterizedTest
    @CsvSource({"1500, 8192", "9000, 2048"})
    void aStoppedReceiversRingHoldsEightMebibytesAndDrawsCnps(int linkMtuBytes, int packets) {
        lan.setMtu(linkMtuBytes);
        DeviceOptions.Builder unlimited = DeviceOptions.builder().sendWindow(0).noCongestionControl();
        DeviceOptions.Builder stopped = DeviceOptions.builder().threading(Threading.CALLER);
        try (JroceEnd sender = new JroceEnd(lan.client, unlimited.build());
                JroceEnd receiver = new JroceEnd(lan.server, stopped.build())) {
            End.join(
                    sender,
                    receiver,
                    new QpSettings().pathMtu((8 << 20) / packets).noAckTimeout());
            List<Work> writes = sender.postWrites(receiver, 128, 65_536);
            lan.bridge.awaitPassed(Lan.CLIENT_PORT, packets);
            assertThat(lan.bridge.passed(Lan.SERVER_PORT)).isZero();

            receiver.runUntilIdle();

            assertThat(receiver.counter("rx_ring_overflow")).isZero();
            assertThat(receiver.counter("rx_write_requests")).isEqualTo(128);
            assertThat(receiver.counter("out_of_sequence")).isZero();
            assertThat(receiver.counter("np_backlog_marked_packets")).isPositive();
            assertThat(receiver.counter("np_ecn_marked_roce_packets")).isZero();
            sender.assertCompletes(writes);
            assertThat(sender.counter("rp_cnp_ignored")).isPositive();
        }
    }

    private static Report assertVerified(Program client, Program server) {
        Report report = Report.of(client);
        assertThat(report.verifiedBytes()).isEqualTo(SHORT_RUN_BYTES);
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(SHORT_RUN_BYTES);
        return report;
    }

    private static long portUnreachablesSentBy(Namespace host) {
        List<List<String>> namesAndValues = host.run("grep", "^Icmp:", "/proc/net/snmp")
                .succeeded()
                .out()
                .lines()
                .map(Program::words)
                .toList();
        return Long.parseLong(namesAndValues.get(1).get(namesAndValues.get(0).indexOf("OutDestUnreachs")));
    }
}
