package org.jroce.check;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.PauseFrame;
import org.jroce.perf.plan.TestOperation;
import org.jroce.report.Cells;
import org.jroce.report.PacketLine;
import org.jroce.report.RunFailure;

/** How the peer's sending rate answers CNPs and pauses. Only a rate that this end can receive shows. */
final class SenderChecks {
    private static final PeerRole STREAM = new PeerRole(TestOperation.WRITE, true, 16_384, 8, 0, true);
    private static final long PHASE_NS = 300 * Time.MILLISECOND_NS;
    private static final long WARM_UP_NS = 700 * Time.MILLISECOND_NS;
    private static final long AFTER_ONE_CNP_NS = 100 * Time.MILLISECOND_NS;
    private static final long RECOVERY_NS = Time.SECOND_NS;

    /** A ConnectX forgets within a millisecond, and a slow peer is swamped by the shorter gap. */
    private static final List<Long> CNP_GAPS_NS = List.of(Time.MILLISECOND_NS, 50 * Time.MICROSECOND_NS);

    /** The longest pause lasts 84 us at 400 Gb/s. */
    private static final long PAUSE_GAP_NS = 50 * Time.MICROSECOND_NS;

    /** A fall to less than this is more than a busy machine makes. */
    private static final double CLEAR_CUT = 0.15;

    private static final double RECOVERED = 0.8;

    private SenderChecks() {}

    static List<Check> all(boolean withPauses) {
        Check cnps = new Check(
                "rate-after-cnp",
                "CNPs cut the sender's rate, and it recovers when they stop.",
                STREAM,
                1,
                qps -> thenStall(qps.get(0), cnps(qps.get(0))));
        Check pauses = new Check(
                "obeys-pause", "Pause frames for its priority stop the sender.", STREAM, 1, qps -> pauses(qps.get(0)));
        return withPauses ? List.of(cnps, pauses) : List.of(cnps);
    }

    private static Judgement cnps(Conversation qp) throws InterruptedException {
        Sink sink = new Sink(qp);
        double calmGbps = requireStream(sink.calmGbps(WARM_UP_NS));
        PacketLine cnp = PacketLine.parse("CNP");
        int start = sink.bin();
        qp.evidence().clear();
        qp.send(cnp);
        sink.calmGbps(AFTER_ONE_CNP_NS);
        double afterOneGbps = sink.gbps(start + 1, start + 2);
        for (long gapNs : CNP_GAPS_NS) {
            // CNPs that it must drop cost a software peer as much time as good ones.
            double burdenedGbps = sink.gbpsWhile(() -> qp.send(cnp.with("bad-icrc", "")), gapNs, PHASE_NS);
            double cutGbps = sink.gbpsWhile(() -> qp.send(cnp), gapNs, PHASE_NS);
            if (burdenedGbps > calmGbps / 2 && cutGbps < CLEAR_CUT * Math.min(calmGbps, burdenedGbps)) {
                int end = sink.bin();
                sink.calmGbps(RECOVERY_NS);
                OptionalInt back = IntStream.range(end, sink.bin())
                        .filter(bin -> sink.gbps(bin, bin + 1) > RECOVERED * calmGbps)
                        .findFirst();
                Map<String, Double> figures = new TreeMap<>(
                        Map.of("calm_gbps", calmGbps, "after_one_cnp_gbps", afterOneGbps, "under_cnps_gbps", cutGbps));
                back.ifPresent(bin -> figures.put("recovery_ms", (bin + 1 - end) * Sink.BIN_NS / 1e6));
                String seen = Cells.rate(calmGbps) + " at first, " + Cells.rate(afterOneGbps)
                        + " 5 to 10 ms after one CNP, " + Cells.rate(cutGbps)
                        + " under one each " + Units.formatTime(gapNs) + ", and "
                        + (back.isPresent()
                                ? "back to 80% after " + Units.formatTime((back.getAsInt() + 1 - end) * Sink.BIN_NS)
                                : "not back to 80% after 1 s");
                return new Judgement(
                        Judgement.Verdict.MEASURED, "", seen, figures, sink.curve(Math.max(0, start - 20)));
            }
        }
        return new Judgement(
                Judgement.Verdict.UNSUPPORTED,
                "a lower rate",
                "CNPs do not slow it from " + Cells.rate(calmGbps)
                        + ": it has no congestion control, or has it off for this priority",
                Map.of("calm_gbps", calmGbps),
                sink.curve(start));
    }

    private static Judgement pauses(Conversation qp) throws InterruptedException {
        Sink sink = new Sink(qp);
        double calmGbps = requireStream(sink.calmGbps(WARM_UP_NS));
        int start = sink.bin();
        double burdenedGbps = sink.gbpsWhile(() -> qp.sendPause(sink.priority(), 0), PAUSE_GAP_NS, PHASE_NS);
        qp.evidence().clear();
        double pausedGbps =
                sink.gbpsWhile(() -> qp.sendPause(sink.priority(), PauseFrame.MAX_QUANTA), PAUSE_GAP_NS, PHASE_NS);
        qp.sendPause(sink.priority(), 0);
        boolean obeys = pausedGbps < CLEAR_CUT * Math.min(calmGbps, burdenedGbps);
        return new Judgement(
                obeys ? Judgement.Verdict.MEASURED : Judgement.Verdict.UNSUPPORTED,
                obeys ? "" : "a lower rate",
                Cells.rate(calmGbps) + " at first, and " + Cells.rate(pausedGbps) + " while priority " + sink.priority()
                        + " was paused"
                        + (obeys ? "" : ": PFC is off, or a port or switch on the way takes the frames"),
                Map.of("calm_gbps", calmGbps, "paused_gbps", pausedGbps),
                sink.curve(start));
    }

    /** With no ACKs its stream stops, and leaves the link to the next check. */
    private static Judgement thenStall(Conversation qp, Judgement judgement) {
        qp.listen((packet, psn) -> {});
        return judgement;
    }

    private static double requireStream(double gbps) {
        if (gbps == 0) {
            throw new RunFailure("the peer has gone silent");
        }
        return gbps;
    }
}
