package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.core.wire.Frame;
import org.jroce.verbs.DeviceOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * {@code jroce switch} between three hosts on veth pairs. Hosts 1 and 2 send to host 3. {@code SwitchTest} shows in
 * virtual time that DCQCN then shares the port fairly and prevents loss.
 */
class SwitchIT {
    /** The switch reads up to 64 frames from a port at once, and treats them as arriving at the same instant. */
    private static final int BURST_FRAMES = 56;

    /** A WRITE Only packet with 1024 bytes of payload. */
    private static final int FRAME_BYTES = 1098;

    private final Namespace middle = Namespace.create("switch");
    private final List<Namespace> hosts =
            Stream.of("one", "two", "three").map(Namespace::create).toList();
    private final List<JroceEnd> nics = new ArrayList<>();

    private Program runningSwitch;

    @BeforeEach
    void cable() {
        for (int number = 1; number <= hosts.size(); number++) {
            Namespace host = hosts.get(number - 1);
            // Without IPv6 and ARP the kernels send nothing of their own, so the queues hold only the test's frames.
            host.sysctl("ipv6.conf.default.disable_ipv6=1");
            host.cable("wire0", middle, "port" + number, 1500);
            host.ip("address add 198.18.0." + number + "/24 dev wire0");
        }
        for (int number = 1; number <= 2; number++) {
            Namespace sender = hosts.get(number - 1);
            sender.ip(
                    "neighbour add 198.18.0.3 dev wire0 lladdr " + hosts.get(2).macOf("wire0"));
            hosts.get(2).ip("neighbour add 198.18.0." + number + " dev wire0 lladdr " + sender.macOf("wire0"));
        }
    }

    @AfterEach
    void remove() {
        CloseHelper.closeAll(nics);
        CloseHelper.closeAll(hosts);
        middle.close();
    }

    private void startSwitch(String flags) {
        runningSwitch =
                Jroce.start(middle, "switch port1 port2 port3 --json " + flags).awaitOutput("switching");
    }

    private JsonNode endSwitch() {
        return JsonOutput.of(runningSwitch.signal("INT").await().out());
    }

    private JroceEnd openNic(int hostNumber, DeviceOptions.Builder options) {
        JroceEnd nic = new JroceEnd(hosts.get(hostNumber - 1), options.build());
        nics.add(nic);
        return nic;
    }

    /**
     * Each sender posts a burst while the switch is stopped. The queue therefore fills however slow the machine is.
     * Before the burst, one WRITE teaches the switch both MAC addresses.
     */
    private void sendBursts(List<JroceEnd> senders, JroceEnd receiver) {
        List<JroceEnd> peers = new ArrayList<>();
        for (JroceEnd sender : senders) {
            JroceEnd peer = receiver.sibling();
            End.join(sender, peer, new QpSettings().noAckTimeout());
            sender.assertCompletes(sender.postWrites(peer, 1, 0));
            peers.add(peer);
        }
        runningSwitch.stop();
        for (int i = 0; i < senders.size(); i++) {
            senders.get(i).postWrites(peers.get(i), BURST_FRAMES, 1024);
            senders.get(i).awaitCount("tx_packets", 1 + BURST_FRAMES);
        }
        runningSwitch.signal("CONT");
    }

    /** Runs write_bw on hosts 1 and 2 at once, and returns their reports. */
    private List<Report> runTwoFlows(String flags) {
        String common = "-d wire0 --window 0 --counters" + Jroce.NO_ACK_TIMEOUT + flags + " -p 1900";
        List<Program> servers =
                List.of(Jroce.writeBw(hosts.get(2), common + 0), Jroce.writeBw(hosts.get(2), common + 1));
        servers.forEach(server -> server.awaitOutput("listening"));
        List<Program> clients = Stream.of(0, 1)
                .map(i -> Jroce.writeBw(hosts.get(i), common + i + " 198.18.0.3"))
                .toList();
        return clients.stream().map(Report::of).toList();
    }

    /**
     * The server is a default one. How the rates settle is for the simulator's tests, since here it depends on the
     * machine.
     */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "dctcp|g=1/2",
                "timely|t_low=1us,t_high=2us,min_rate=10Mbps",
                "hpcc|eta=50%",
                "swift|base_target=1us,min_cwnd=2"
            })
    void eachAlgorithmSlowsAProcessDownThroughTheSwitch(String algorithm, String parameters) {
        startSwitch("--rate 20M --set queues.all.ecn=2KB --set queues.all.limit=10MB");
        String common = "-d wire0 -s 16384 -n 30 --counters --verify" + Jroce.NO_ACK_TIMEOUT;
        Program server = Jroce.writeBw(hosts.get(2), common).awaitOutput("listening");
        Report client = Report.of(Jroce.writeBw(
                hosts.get(0),
                common + "--base-rtt 100ms --line-rate 20M --cc " + algorithm + " --cc-param " + parameters
                        + " 198.18.0.3"));
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(30 * 16384);
        assertThat(client.counter("ext_agreed")).isOne();
        assertThat(client.counter("ext_rx_feedback")).isPositive();
        // The first change is from no limit to the initial one.
        assertThat(client.counter("rp_rate_decreases")).isGreaterThan(1);
        assertThat(client.counter("rx_icrc_encapsulated")).isZero();
        endSwitch();
    }

    @Test
    void aQueueThatTrimsHasEachPacketResentAtOnce() {
        startSwitch("--rate 10M --set queues.0.trim=true --set queues.0.limit=" + 20 * FRAME_BYTES + "B");
        DeviceOptions.Builder selective =
                DeviceOptions.builder().noCongestionControl().selectiveRepeat().baseRtt(Duration.ofSeconds(10));
        JroceEnd sender = openNic(1, selective);
        JroceEnd receiver = openNic(3, selective);
        sendBursts(List.of(sender), receiver);
        receiver.awaitCount("rx_write_requests", 1 + BURST_FRAMES);
        JsonNode totals = endSwitch();
        assertThat(totals.at("/drops_by_reason")).isEmpty();
        assertThat(totals.at("/queues/0/trims").asLong()).isPositive().isEqualTo(receiver.counter("sr_rx_trimmed"));
        assertThat(receiver.counter("rx_icrc_encapsulated")).isZero();
    }

    @Test
    void aLongQueueMarksPacketsAndBothSendersCutTheirRates() {
        // At this rate a frame is always marked if more than 40 KB wait behind it, which is 37 frames or more.
        startSwitch("--rate 10M");
        List<JroceEnd> senders = List.of(openNic(1, DeviceOptions.builder()), openNic(2, DeviceOptions.builder()));
        JroceEnd receiver = openNic(3, DeviceOptions.builder());

        sendBursts(senders, receiver);

        receiver.awaitCount("rx_write_requests", 2 * (1 + BURST_FRAMES));
        senders.forEach(sender -> sender.awaitCount("rp_rate_decreases", 1));
        JsonNode totals = endSwitch();
        assertThat(totals.at("/drops_by_reason")).isEmpty();
        assertThat(totals.at("/marks").asLong())
                .isGreaterThanOrEqualTo(2 * (BURST_FRAMES - 1 - 37))
                .isEqualTo(receiver.counter("np_ecn_marked_roce_packets"));
    }

    @Test
    void withoutCongestionControlAFullQueueDropsAndTheRestLeavesAtThePortsRate() {
        int queuedFrames = 20;
        startSwitch("--rate 10M --set queues.all.limit=" + queuedFrames * FRAME_BYTES + "B");
        JroceEnd receiver = openNic(3, DeviceOptions.builder());

        sendBursts(List.of(openNic(1, DeviceOptions.builder().noCongestionControl())), receiver);

        // The first frame of the burst finds the port idle, and takes no place in the queue.
        int delivered = 1 + queuedFrames;
        receiver.awaitCount("rx_write_requests", 1 + delivered);
        JsonNode totals = endSwitch();
        int drops = BURST_FRAMES - delivered;
        assertThat(totals.at("/drops_by_reason")).hasToString("{\"queue_full\":" + drops + "}");
        assertThat(totals.at("/marks").asInt()).isZero();
        // The switch computes when each frame is due, so a stall does not change the waits that it reports.
        double frameSeconds = 8 * Frame.lineBytesOf(FRAME_BYTES) / 10e6;
        double meanWaitSeconds = totals.at("/queues/0/mean_bytes").asDouble()
                * totals.at("/seconds").asDouble()
                / (queuedFrames * FRAME_BYTES);
        assertThat(meanWaitSeconds).isCloseTo(frameSeconds * (1 + queuedFrames) / 2, withinPercentage(2));
    }

    @Test
    void pausesAloneKeepTheDataWhole() {
        // Five frames exceed this XOFF threshold, and a sender hands the kernel 64 at once, even on a slow machine.
        startSwitch("--rate 200M --pfc 3 --set queues.all.xoff=5KB");

        List<Report> senders = runTwoFlows("-n 200 -t 32 --verify --cc none --pfc 3 --tclass 104");

        for (Report sender : senders) {
            assertThat(sender.verifiedBytes()).isEqualTo(200 * 65_536);
            assertThat(sender.counter("rx_pause_ctrl_phy")).isPositive();
            assertThat(sender.counter("rx_pause_ignored")).isZero();
            assertThat(sender.counter("retransmitted_packets")).isZero();
        }
        JsonNode totals = endSwitch();
        assertThat(totals.at("/drops_by_reason")).isEmpty();
        assertThat(totals.at("/queues/0/name").asText()).isEqualTo("switch>port3 q3");
    }

    @Test
    void faultsStrikeAtTheirPort() {
        startSwitch("--rate 1G --fault drop,in,port=port1,psn=5 --fault cnp,in,port=port2,op=write,count=3"
                + " --fault delay=5ms,port=port2,op=ack,count=1");

        List<Report> reports = runTwoFlows("-n 20 -s 8192 -t 2 --verify");

        assertThat(reports).map(report -> report.counter("packet_seq_err")).containsExactly(1L, 0L);
        assertThat(reports).map(report -> report.counter("rp_cnp_handled")).containsExactly(0L, 3L);
        assertThat(endSwitch().at("/faults")).hasToString("{\"fault_drops\":1,\"fault_delays\":1,\"fault_cnps\":3}");
    }

    @Test
    void badSettingsAreRefused() {
        Map.of(
                        "port1 port9 --rate 1G", "there is no interface 'port9'",
                        "port1 port1 --rate 1G", "only one port",
                        "port1 port2 --rate 200", "is not a rate",
                        "port1 port2 --rate 1G --set ports.port3.clear_ecn=on", "no port has this name")
                .forEach((flags, message) -> {
                    ProgramResult result =
                            Jroce.start(middle, "switch -D 1 " + flags).await();
                    assertThat(result.status()).as("%s", result).isEqualTo(2);
                    assertThat(result.err()).contains(message);
                });
    }
}
