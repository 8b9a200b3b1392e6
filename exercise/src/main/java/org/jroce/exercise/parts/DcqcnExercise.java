package org.jroce.exercise.parts;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.ReactionPoint;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.cc.api.Signal;
import org.jroce.core.fault.Action;
import org.jroce.core.observe.Probe;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.Exercise.GradedTest;
import org.jroce.exercise.TestBench;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.SwitchSetup;
import org.jroce.verbs.CongestionAlgorithm;
import org.jspecify.annotations.Nullable;

/**
 * The student's controller sets A's rate. jroce's own reaction point hears the same events, and says what it should be.
 */
final class DcqcnExercise implements Controller {
    private static final String UNLIMITED =
            "The signals include CNP. A QP sends at the line rate until its first CNP. At that CNP, Rc"
                    + " is the line rate and alpha is 1.";
    private static final String CUT =
            "A CNP sets Rt = Rc, and then Rc = Rc * (1 - alpha / 2). It sets nT and nB to 0, and starts"
                    + " both timers and the byte counter again.";
    private static final String ALPHA =
            "After each cut, alpha = (1 - g) * alpha + g. Each 55 us without a CNP, alpha = (1 - g) *"
                    + " alpha. g is 1/16.";
    private static final String FAST =
            "nT goes up by 1 each 55 us, and nB each 100,000 bytes. Each such count is a rise: Rc = (Rc"
                    + " + Rt) / 2. While neither"
                    + " count is past 5, Rt stays. That is fast recovery.";
    private static final String ADDITIVE =
            "While just one count is past 5, each rise first adds 40 Mb/s to Rt. That is additive increase.";
    private static final String HYPER =
            "Once both are past 5, each rise first adds (min(nT, nB) - 5) * 400 Mb/s to Rt. That is hyper increase.";
    private static final String LIMITS =
            "Rt never passes the line rate, and a cut never takes Rc below 500 Mb/s. Once Rc reaches"
                    + " 99.9% of the line rate,"
                    + " the QP is as it was before its first CNP.";

    static final Exercise EXERCISE = new Exercise(
            "dcqcn",
            "DCQCN's reaction point",
            "MyDcqcn",
            Controller.class,
            List.of(UNLIMITED, CUT, ALPHA, FAST, ADDITIVE, HYPER, LIMITS, TestBench.DELIVERY_RULE),
            List.of(
                    test("cut", "One packet is marked, and the WRITE ends before the rate rises", 35, 3),
                    test("fast-recovery", "Two cuts, and the first five rises", 160, 1, 20),
                    test("additive-increase", "Two cuts, until only the timer is past fast recovery", 500, 1, 20),
                    test("hyper-increase", "Two cuts, until the line rate is reached again", 1000, 1, 20),
                    test("alpha", "Later cuts, when alpha has faded", 500, 1, 20, 300, 330, 360, 390, 420),
                    test("afresh", "A cut after the QP has been back at the line rate", 700, 1, 600),
                    new GradedTest(
                            "idle",
                            "The QP has nothing to send for many periods, and then a CNP comes",
                            DcqcnExercise::idle),
                    test(
                            "floor",
                            "Every packet is marked",
                            110,
                            IntStream.range(0, 110).toArray()),
                    new GradedTest(
                            "switch",
                            "A real switch has 4 Gb/s towards B, and marks by its queue",
                            DcqcnExercise::throughSwitch)),
            null);

    private static final DcqcnSettings SETTINGS = DcqcnSettings.preset("paper")
            .with("g", "1/16")
            .with("byte_counter", "100KB")
            .with("min_rate", "500Mbps");

    private static final double MIN_RATE_BPS = 5e8;
    private static final double TOLERANCE = 0.02;

    /** A rate may be off for this long, so that a timer may fire one packet early or late. */
    private static final long GRACE_NS = 10 * Time.MICROSECOND_NS;

    private final TestBench bench;
    private final Controller student;
    private final ReactionPoint model;
    private TraceEvent.@Nullable RateChanged lastChange;
    private int cnps;
    private long offSinceNs = Time.NEVER;
    private String ruleWhenOff = "";
    private String seenWhenOff = "";

    private DcqcnExercise(TestBench bench, ControllerSetup setup) {
        this.bench = bench;
        this.student = bench.submission.newInstance(Controller.class, setup);
        Set<Signal> signals = student.signals();
        bench.require(signals != null && signals.contains(Signal.CNP), UNLIMITED, "signals() gave " + signals + ".");
        this.model = new ReactionPoint(SETTINGS, setup.lineRateBps(), new Probe(() -> 0, (timeNs, qpn, event) -> {
            lastChange = event instanceof TraceEvent.RateChanged change ? change : lastChange;
        }));
    }

    private static void open(TestBench bench) {
        bench.setup.device.congestionAlgorithm(
                CongestionAlgorithm.of("your DCQCN", setup -> new DcqcnExercise(bench, setup)));
        bench.open().showOnly(step -> {
            SentFrame sent = step.sentFrame();
            return bench.broken() != null
                    || (sent != null
                            && (sent.action() != Action.NONE || sent.line().equals("CNP")));
        });
    }

    private static GradedTest test(String name, String situation, int packets, int... marked) {
        return new GradedTest(name, situation, bench -> {
            open(bench);
            IntStream.of(marked).forEach(psn -> bench.planForRequest(psn, Action.MARK));
            bench.write(packets * bench.setup.pathMtuBytes);
            bench.finish();
        });
    }

    private static void idle(TestBench bench) {
        open(bench);
        bench.planForRequest(1, Action.MARK);
        bench.planForRequest(20, Action.MARK);
        for (int round = 0; round < 3; round++) {
            bench.write(40 * bench.setup.pathMtuBytes);
            bench.room().runFor(2 * Time.MILLISECOND_NS);
            if (round == 1) {
                StrayPacket.cnp(bench);
                bench.room().settle();
            }
        }
        bench.finish();
    }

    private static void throughSwitch(TestBench bench) {
        bench.setup.switches = new SwitchSetup(1, 4e9, 0, SwitchSetup.markingAbove(5000), null);
        open(bench);
        bench.write(1_000_000);
        bench.finish();
    }

    @Override
    public Set<Signal> signals() {
        return model.signals();
    }

    @Override
    public void onCnp(long nowNs) {
        cnps++;
        student.onCnp(nowNs);
        model.onCnp(nowNs);
        judge(nowNs);
    }

    @Override
    public void onSent(int bytes, long nowNs) {
        student.onSent(bytes, nowNs);
        model.onSent(bytes, nowNs);
        judge(nowNs);
    }

    @Override
    public void onTime(long nowNs) {
        student.onTime(nowNs);
        model.onTime(nowNs);
        judge(nowNs);
    }

    /** The QP is woken when the rate should rise, so the student need not say when that is. */
    @Override
    public long deadlineNs() {
        return model.deadlineNs();
    }

    /** A rate that is far too low would hold the next packet, and with it the verdict, for a long time. */
    @Override
    public double rateBps() {
        double rateBps = student.rateBps();
        return rateBps >= MIN_RATE_BPS ? rateBps : MIN_RATE_BPS;
    }

    private void judge(long nowNs) {
        double givenBps = Math.min(student.rateBps(), Classroom.LINE_RATE_BPS);
        double rightBps = Math.min(model.rateBps(), Classroom.LINE_RATE_BPS);
        if (Math.abs(givenBps - rightBps) <= TOLERANCE * rightBps) {
            offSinceNs = Time.NEVER;
        } else if (offSinceNs == Time.NEVER) {
            offSinceNs = nowNs;
            ruleWhenOff = rule();
            seenWhenOff = "Your rate has been off since " + Units.formatTime(nowNs) + ", when it was "
                    + (givenBps > 0 ? Units.formatRate(givenBps) : givenBps)
                    + ", and not " + Units.formatRate(rightBps) + ". "
                    + (lastChange == null
                            ? "No CNP had come."
                            : "The last change by the rules was: " + lastChange + ".");
        } else {
            bench.require(nowNs - offSinceNs < GRACE_NS, ruleWhenOff, seenWhenOff);
        }
    }

    private String rule() {
        TraceEvent.RateChanged change = lastChange;
        if (change == null) {
            return UNLIMITED;
        }
        boolean isAtLimit = change.rateBps() == MIN_RATE_BPS || change.rateBps() == Classroom.LINE_RATE_BPS;
        return switch (change.step()) {
            case CUT -> isAtLimit || isAfresh(change) ? LIMITS : change.alpha() < 1 ? ALPHA : CUT;
            case FAST_RECOVERY -> isAtLimit ? LIMITS : FAST;
            case ADDITIVE_INCREASE -> isAtLimit ? LIMITS : ADDITIVE;
            case HYPER_INCREASE -> isAtLimit ? LIMITS : HYPER;
        };
    }

    private boolean isAfresh(TraceEvent.RateChanged cut) {
        return cnps > 1 && cut.targetBps() == Classroom.LINE_RATE_BPS && cut.alpha() == 1;
    }
}
