package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * DCQCN between two processes. nftables marks three packets, and tcpdump records the CNPs. {@code CongestionRateTest}
 * measures the resulting rates in virtual time.
 */
class CongestionIT {
    private static final int MARKS = 3;

    private static final String FLAGS = "-n 100 -s 4096 -t 1 --counters --line-rate 100M" + Jroce.NO_ACK_TIMEOUT;

    /**
     * Each mark draws a CNP, each CNP halves the rate, and only the byte counter raises the rate again. No timer
     * expires, and one packet is in flight at a time, so every run takes the same steps.
     */
    private static final String DCQCN = "--dcqcn cnp_interval=0s,cut_period=0s,cut_from_measured=off,"
            + "alpha_period=3600s,rate_timer=3600s,byte_counter=8KB";

    private static final String DATA = "infiniband.bth.opcode <= 11";
    private static final Pattern RATE_CHANGE = Pattern.compile(" rate ([\\d.]+) Mb/s after ");

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    private Pcap pcap;
    private Report sender;
    private Report receiver;

    @Test
    void marksDrawCnpsAndTheRateFallsAndRecovers() {
        runWithMarks(DCQCN);

        assertThat(receiver.counter("np_ecn_marked_roce_packets")).isEqualTo(MARKS);
        assertThat(receiver.counter("np_cnp_sent")).isEqualTo(MARKS);
        assertThat(sender.counter("rp_cnp_handled")).isEqualTo(MARKS);
        List<Double> ratesMbps = ratesInTraceMbps();
        assertThat(ratesMbps).startsWith(50.0, 25.0, 12.5, 18.75).endsWith(100.0);
        assertThat(ratesMbps.subList(MARKS, ratesMbps.size())).isSorted();
        assertCnpsAreShapedAsOnConnectX();
    }

    @Test
    void withoutCongestionControlNothingIsMarkedAndTheRateHolds() {
        runWithMarks("--cc none");

        assertThat(pcap.distinct(DATA, "ip.dsfield.ecn")).containsExactly("0");
        assertThat(pcap.count(Pcap.CNP)).isZero();
        assertThat(ratesInTraceMbps()).isEmpty();
    }

    @Test
    void withoutCongestionControlCnpsAreIgnored() {
        runWithMarks("--cc none --tclass 2");

        assertThat(pcap.count(Pcap.CNP)).isEqualTo(MARKS);
        assertThat(sender.counter("rp_cnp_ignored")).isEqualTo(MARKS);
        assertThat(sender.counter("rp_rate_decreases")).isZero();
        assertThat(ratesInTraceMbps()).isEmpty();
    }

    private void assertCnpsAreShapedAsOnConnectX() {
        List<List<String>> cnps = pcap.fields(
                Pcap.CNP,
                "frame.len",
                "ip.dsfield.dscp",
                "ip.dsfield.ecn",
                "udp.srcport",
                "udp.checksum",
                "udp.payload");
        assertThat(cnps).hasSize(MARKS);
        // tshark has no field for BECN, so the BTH is compared as bytes.
        String payload = "81" // the opcode
                + "00" // SE, MigReq, the pad count and the version
                + "ffff" // the P_Key
                + "40" // BECN
                + "%06x".formatted(sender.firstQpn())
                + "00000000" // AckReq and the PSN
                + "00".repeat(16);
        assertThat(cnps).allSatisfy(cnp -> {
            assertThat(cnp.subList(0, 5)).containsExactly("74", "48", "2", "0", "0x0000");
            assertThat(cnp.get(5)).matches(payload + "\\p{XDigit}{8}");
        });
    }

    private void runWithMarks(String senderFlags) {
        Recorder recorder = lan.bridge.record(Lan.SERVER_PORT, directory.resolve("marks.pcap"));
        lan.bridge.markCongestion(Lan.CLIENT_PORT, 10, MARKS);
        Program server = lan.startServer(FLAGS + DCQCN);
        sender = Report.of(lan.startClient(FLAGS + "--trace " + senderFlags));
        receiver = Report.of(server);
        pcap = recorder.finish(lan.client, Lan.SERVER);
    }

    private List<Double> ratesInTraceMbps() {
        return RATE_CHANGE
                .matcher(sender.result().err())
                .results()
                .map(change -> Double.parseDouble(change.group(1)))
                .toList();
    }
}
