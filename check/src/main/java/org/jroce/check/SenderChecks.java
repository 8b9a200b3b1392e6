package org.jroce.check;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.PauseFrame;
import org.jroce.perf.plan.TestOperation;
import org.jroce.report.Cells;
import org.jroce.report.PacketLine;
import org.jroce.report.RunFailure;

/** Checks of how CNPs and pauses change the peer's rate. Rates above what this end can receive are not seen. */
final class SenderChecks {
    private static final PeerRole STREAM = new PeerRole(TestOperation.WRITE, true, 16_384, 8, 0, true);
    private static final long PHASE_NS = 300 * Time.MILLISECOND_NS;
    private static final long WARM_UP_NS = 700 * Time.MILLISECOND_NS;
    private static final long AFTER_ONE_CNP_NS = 100 * Time.MILLISECOND_NS;
    private static final long RECOVERY_NS = Time.SECOND_NS;

    /** Two gaps are tried: a ConnectX recovers within a millisecond, and the short gap overloads a slow peer. */
    private static final List<Long> CNP_GAPS_NS = List.of(Time.MILLISECOND_NS, 50 * Time.MICROSECOND_NS);

    /** The longest pause lasts 84 us at 400 Gb/s. */
    private static final long PAUSE_GAP_NS = 50 * Time.MICROSECOND_NS;

    /** A rate below this share of the earlier one cannot be explained by a busy machine. */
    private static final double CLEAR_CUT = 0.15;

    private static final double RECOVERED = 0.8;

    private SenderChecks() {}

    static List<Check> all(boolean withPauses, DscpMap mapOfPeer) {
        Check cnps = new Check(
                "rate-after-cnp",
                "CNPs cut the sender's rate, and it recovers when they stop.",
                STREAM,
                1,
                qps -> thenStall(qps.get(0), cnps(qps.get(0))));
        Check pauses = new Check(
                "obeys-pause",
                "Pause frames for its priority stop the sender.",
                STREAM,
                1,
                qps -> pauses(qps.get(0), mapOfPeer));
        return withPauses ? List.of(cnps, pauses) : List.of(cnps);
    }

    private static Judgement cnps(ScriptedQp qp) throws InterruptedException {
        WriteResponder responder = new WriteResponder(qp);
        double baseGbps = requireStream(responder.baseGbps(WARM_UP_NS));
        PacketLine cnp = PacketLine.parse("CNP");
        int start = responder.bin();
        qp.evidence().clear();
        qp.send(cnp);
        responder.baseGbps(AFTER_ONE_CNP_NS);
        double afterOneGbps = responder.gbps(start + 1, start + 2);
        for (long gapNs : CNP_GAPS_NS) {
            // A control run: CNPs with a bad ICRC cost a software peer as much CPU time, but must not slow it.
            double controlGbps = responder.gbpsWhile(() -> qp.send(cnp.with("bad-icrc", "")), gapNs, PHASE_NS);
            double cutGbps = responder.gbpsWhile(() -> qp.send(cnp), gapNs, PHASE_NS);
            if (controlGbps > baseGbps / 2 && cutGbps < CLEAR_CUT * Math.min(baseGbps, controlGbps)) {
                int end = responder.bin();
                responder.baseGbps(RECOVERY_NS);
                OptionalInt back = IntStream.range(end, responder.bin())
                        .filter(bin -> responder.gbps(bin, bin + 1) > RECOVERED * baseGbps)
                        .findFirst();
                Map<String, Double> figures = new TreeMap<>(
                        Map.of("calm_gbps", baseGbps, "after_one_cnp_gbps", afterOneGbps, "under_cnps_gbps", cutGbps));
                back.ifPresent(bin -> figures.put("recovery_ms", (bin + 1 - end) * WriteResponder.BIN_NS / 1e6));
                String seen = Cells.rate(baseGbps) + " at first, " + Cells.rate(afterOneGbps)
                        + " 5 to 10 ms after one CNP, " + Cells.rate(cutGbps)
                        + " under one each " + Units.formatTime(gapNs) + ", and "
                        + (back.isPresent()
                                ? "back to 80% after "
                                        + Units.formatTime((back.getAsInt() + 1 - end) * WriteResponder.BIN_NS)
                                : "not back to 80% after 1 s");
                return new Judgement(
                        CheckVerdict.MEASURED, "", seen, figures, responder.curve(Math.max(0, start - 20)));
            }
        }
        return new Judgement(
                CheckVerdict.UNSUPPORTED,
                "a lower rate",
                "CNPs do not slow it from " + Cells.rate(baseGbps)
                        + ": it has no congestion control, or has it off for this priority",
                Map.of("calm_gbps", baseGbps),
                responder.curve(start));
    }

    private static Judgement pauses(ScriptedQp qp, DscpMap mapOfPeer) throws InterruptedException {
        WriteResponder responder = new WriteResponder(qp);
        double baseGbps = requireStream(responder.baseGbps(WARM_UP_NS));
        int start = responder.bin();
        int priority = responder.priority(mapOfPeer);
        double controlGbps = responder.gbpsWhile(() -> qp.sendPause(priority, 0), PAUSE_GAP_NS, PHASE_NS);
        qp.evidence().clear();
        double pausedGbps =
                responder.gbpsWhile(() -> qp.sendPause(priority, PauseFrame.MAX_QUANTA), PAUSE_GAP_NS, PHASE_NS);
        qp.sendPause(priority, 0);
        boolean obeys = pausedGbps < CLEAR_CUT * Math.min(baseGbps, controlGbps);
        return new Judgement(
                obeys ? CheckVerdict.MEASURED : CheckVerdict.UNSUPPORTED,
                obeys ? "" : "a lower rate",
                Cells.rate(baseGbps) + " at first, and " + Cells.rate(pausedGbps) + " while priority "
                        + priority
                        + " was paused"
                        + (obeys ? "" : ": PFC is off, or a port or switch on the way takes the frames"),
                Map.of("calm_gbps", baseGbps, "paused_gbps", pausedGbps),
                responder.curve(start));
    }

    /** Stops acknowledging, so that the peer's stream stalls and leaves the link free for the next check. */
    private static Judgement thenStall(ScriptedQp qp, Judgement judgement) {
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
