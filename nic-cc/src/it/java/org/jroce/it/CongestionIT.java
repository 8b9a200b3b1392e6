package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** DCQCN between two processes, with nftables as the congested switch and tcpdump as the judge. */
@Alone
class CongestionIT {
    /** Low enough for any machine to keep up. */
    private static final double LINE_RATE_BPS = 100e6;

    private static final String FLAGS = "-D 600 -t 8 --counters --line-rate 100M" + Jroce.PATIENT;
    private static final String DATA = "infiniband.bth.opcode <= 11";
    private static final Duration PHASE = Duration.ofMillis(1500);
    private static final int BIN_MS = 50;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    private Pcap pcap;
    private Report sender;
    private Report receiver;
    private double beforeBps;
    private double markedBps;
    private double afterBps;

    @Test
    void marksDrawCnpsAndTheRateFallsAndRecovers() {
        runWithASpellOfMarks("");

        assertThat(beforeBps).isBetween(0.6 * LINE_RATE_BPS, 1.3 * LINE_RATE_BPS);
        assertThat(markedBps).isBetween(1.0, 0.4 * LINE_RATE_BPS);
        assertThat(afterBps).isGreaterThan(0.6 * LINE_RATE_BPS);
        assertThat(receiver.counter("np_ecn_marked_roce_packets")).isPositive();
        assertThat(sender.counter("rp_cnp_handled")).isPositive().isLessThanOrEqualTo(receiver.counter("np_cnp_sent"));
        assertCnpsAreShapedAsOnConnectX();
    }

    @Test
    void withoutCongestionControlNothingIsMarkedAndTheRateHolds() {
        runWithASpellOfMarks("--cc none");

        assertThat(markedBps).isGreaterThan(0.6 * LINE_RATE_BPS);
        assertThat(pcap.count(DATA + " && ip.dsfield.ecn != 0")).isZero();
    }

    @Test
    void withoutCongestionControlCnpsAreIgnored() {
        runWithASpellOfMarks("--cc none --tclass 2");

        assertThat(markedBps).isGreaterThan(0.6 * LINE_RATE_BPS);
        assertThat(pcap.count(Pcap.CNP)).isPositive();
        assertThat(sender.counter("rp_cnp_ignored")).isPositive();
        assertThat(sender.counter("rp_rate_decreases")).isZero();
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
        assertThat(cnps).hasSize((int) receiver.counter("np_cnp_sent"));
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

    private void runWithASpellOfMarks(String senderFlags) {
        Recorder recorder = lan.bridge.record(Lan.SERVER_PORT, directory.resolve("marks.pcap"));
        Program server = lan.startServer(FLAGS);
        Program client = lan.startClient(FLAGS + senderFlags);
        lan.bridge.awaitPassed(Lan.CLIENT_PORT, 1000);

        long beforeMs = spendPhase();
        lan.bridge.markCongestion(Lan.CLIENT_PORT);
        long markedMs = spendPhase();
        lan.bridge.heal();
        long afterMs = spendPhase();

        sender = new Report(client.signal("INT").await());
        receiver = new Report(server.await());
        pcap = recorder.finish(lan.client, Lan.SERVER);
        List<List<String>> frames = pcap.fields(DATA, "frame.time_epoch", "frame.len");
        beforeBps = rateBps(frames, beforeMs);
        markedBps = rateBps(frames, markedMs);
        afterBps = rateBps(frames, afterMs);
    }

    /** Returns when it began, on the clock that tcpdump uses too. */
    private static long spendPhase() {
        long startMs = System.currentTimeMillis();
        Wait.pause(PHASE);
        return startMs;
    }

    /** The upper quartile of a phase's bins. A busy machine empties some, and that must not pass for a cut. */
    private static double rateBps(List<List<String>> frames, long phaseStartMs) {
        long[] bytes = new long[(int) PHASE.toMillis() / BIN_MS];
        for (List<String> frame : frames) {
            double elapsedMs = Double.parseDouble(frame.get(0)) * 1000 - phaseStartMs;
            if (elapsedMs >= 0 && elapsedMs < PHASE.toMillis()) {
                bytes[(int) elapsedMs / BIN_MS] += Long.parseLong(frame.get(1));
            }
        }
        Arrays.sort(bytes);
        return bytes[bytes.length * 3 / 4] * 8 * 1000.0 / BIN_MS;
    }
}
