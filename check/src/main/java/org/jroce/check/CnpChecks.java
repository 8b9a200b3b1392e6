package org.jroce.check;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.TrafficClass;
import org.jroce.report.PacketLine;

/** Checks of the peer as DCQCN's notification point: the end that answers ECN marks with CNPs. */
final class CnpChecks {
    static final String INTERVAL = "cnp-interval";

    private static final PeerRole RESPONDER = PeerRole.parse("write responder");

    static final List<Check> ALL = List.of(
            new Check(
                    "cnp-format",
                    "A packet marked CE draws a CNP to its sender's QP, with BECN set, PSN 0 and 16 zero bytes.",
                    RESPONDER,
                    1,
                    CnpChecks::format),
            new Check(INTERVAL, "Under steady marks, CNPs keep a least interval.", RESPONDER, 1, CnpChecks::interval),
            new Check(
                    "cnp-scope",
                    "That interval holds for each QP, or for several together.",
                    RESPONDER,
                    2,
                    CnpChecks::scope));

    private static final Judgement NO_CNP = Judgement.of(
            CheckVerdict.UNSUPPORTED,
            "CNP",
            "no CNP for marked packets: it has no congestion control, or has it off for this priority");
    private static final int FIRST_MARKS = 8;
    private static final long LATE_CNP_NS = 100 * Time.MILLISECOND_NS;
    private static final long STREAM_NS = 300 * Time.MILLISECOND_NS;
    private static final int PACKETS_PER_ACK = 16;
    private static final int WINDOW_PACKETS = 128;

    /** Above this many CNPs per mark, the count shows our sending rate and not the peer's CNP interval. */
    private static final double NEARLY_EACH = 0.8;

    private CnpChecks() {}

    /** A stream of marked WRITEs on one QP. */
    private static final class Marker {
        final ScriptedQp qp;
        final Packet firstCnp = new Packet();
        long sent;
        long acknowledged;
        long cnps;

        Marker(ScriptedQp qp) {
            this.qp = qp;
            qp.listen((packet, psn) -> {
                if (packet.opcode() != Opcode.CNP) {
                    acknowledged = psn + 1;
                } else if (cnps++ == 0) {

                    firstCnp.parse(Frame.of(packet.frame().toBytes()));
                }
            });
        }

        void send(boolean asksForAck) {
            PacketLine line = new PacketLine("WRITE_ONLY", sent++, Map.of(PacketLine.BYTES, "8")).with("CE", "");
            qp.send(asksForAck ? line.with("AckReq", "") : line);
        }

        boolean triggersCnps() throws InterruptedException {
            IntStream.range(0, FIRST_MARKS).forEach(i -> send(true));
            qp.link().runUntil(() -> acknowledged == sent, qp.link().answerTimeoutNs());
            return qp.link().runUntil(() -> cnps > 0, qp.link().stretchedNs(LATE_CNP_NS));
        }
    }

    private static Judgement format(List<ScriptedQp> qps) throws InterruptedException {
        Marker marker = new Marker(qps.get(0));
        if (!marker.triggersCnps()) {
            return NO_CNP;
        }
        Packet cnp = marker.firstCnp;
        int reservedBytes = Extension.CNP_RESERVED.length();
        boolean isBlank = IntStream.rangeClosed(1, reservedBytes)
                .allMatch(back -> cnp.frame().bytes().getByte(cnp.payloadOffset() - back) == 0);
        String expected = "BECN 1, PSN 0, 16 zero bytes";
        String seen = "BECN " + (cnp.bth().becn() ? 1 : 0) + ", PSN " + cnp.psn() + ", "
                + (reservedBytes + cnp.payloadLength()) + (isBlank ? " zero bytes" : " bytes, not all zero");
        return Judgement.of(
                        seen.equals(expected) ? CheckVerdict.PASS : CheckVerdict.FAIL,
                        expected,
                        seen + ", " + TrafficClass.describe(cnp.trafficClass()))
                .about(marker.qp.evidence().stream()
                        .filter(packet -> packet.line().name().equals(Opcode.CNP.name()))
                        .findFirst()
                        .orElse(null));
    }

    /** Software timestamps are too coarse to time one gap, so this counts the CNPs over a long stream. */
    private static Judgement interval(List<ScriptedQp> qps) throws InterruptedException {
        Marker marker = new Marker(qps.get(0));
        if (!marker.triggersCnps()) {
            return NO_CNP;
        }
        Counts counts = stream(List.of(marker));
        String seen = counts.cnps + " CNPs for " + counts.marks + " marks, one each "
                + Units.formatTime(Math.round(counts.gapUs() * 1e3))
                + (counts.isNearlyEach() ? ", so its interval is shorter than that, if it has one" : "");
        return new Judgement(
                CheckVerdict.MEASURED,
                "",
                seen,
                Map.of("mean_gap_us", counts.gapUs(), "cnps_per_mark", (double) counts.cnps / counts.marks),
                null);
    }

    private static Judgement scope(List<ScriptedQp> qps) throws InterruptedException {
        List<Marker> markers = qps.stream().map(Marker::new).toList();
        if (!markers.get(0).triggersCnps()) {
            return NO_CNP;
        }
        Counts one = stream(markers.subList(0, 1));
        double ratio = one.gapUs() / stream(markers).gapUs();
        String meaning = one.isNearlyEach()
                ? "but one QP draws a CNP for nearly each mark, so the scope does not show"
                : ratio > Math.sqrt(2) ? "so each QP has its own interval" : "so they share one interval";
        return new Judgement(
                CheckVerdict.MEASURED,
                "",
                String.format(Locale.ROOT, "two QPs draw %.1f times the CNPs of one, %s", ratio, meaning),
                Map.of("two_to_one_ratio", ratio),
                null);
    }

    private record Counts(long marks, long cnps) {
        double gapUs() {
            return STREAM_NS / 1e3 / Math.max(1, cnps);
        }

        boolean isNearlyEach() {
            return cnps > NEARLY_EACH * marks;
        }
    }

    private static Counts stream(List<Marker> markers) throws InterruptedException {
        CheckLink link = markers.get(0).qp.link();
        link.runFor(LATE_CNP_NS);
        long cnpsBefore = markers.stream().mapToLong(marker -> marker.cnps).sum();
        long marks = 0;
        for (long endNs = System.nanoTime() + STREAM_NS; System.nanoTime() < endNs; link.runFor(0)) {
            for (Marker marker : markers) {
                if (marker.sent - marker.acknowledged < WINDOW_PACKETS) {
                    marker.send(marker.sent % PACKETS_PER_ACK == 0);
                    marks++;
                }
            }
        }
        return new Counts(
                Math.max(1, marks),
                markers.stream().mapToLong(marker -> marker.cnps).sum() - cnpsBefore);
    }
}
