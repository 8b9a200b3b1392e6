package org.jroce.exercise.parts;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jroce.core.fault.Action;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.Exercise.GradedTest;
import org.jroce.exercise.TestBench;
import org.jroce.exercise.api.Retransmitter;
import org.jroce.exercise.api.Retransmitter.RequesterNic;
import org.jroce.transport.qp.RequestBuilder;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.Timer;
import org.jroce.transport.schedule.Transmitter;
import org.jroce.verbs.CompletionStatus;
import org.jspecify.annotations.Nullable;

/** A requester that sends what the student says, with the student's timer. B is jroce's own responder. */
final class GoBackNExercise extends StudentHalf implements RequesterNic {
    private static final String IN_ORDER =
            "Packets leave in the order of their PSNs, as soon as they are posted and may. PSNs have 24"
                    + " bits, and wrap.";
    private static final String WINDOW =
            "No packet leaves that is 8 or more ahead of the oldest that is unacknowledged.";
    private static final String RELEASES =
            "An ACK acknowledges its PSN and all before it, and a NAK all before its PSN. Those are released at"
                    + " once, and never sent again. Nothing else is released.";
    private static final String STALE =
            "An ACK or a NAK changes nothing unless its PSN has been sent and is unacknowledged.";
    private static final String GOES_BACK =
            "After a NAK or a timeout, the oldest unacknowledged packet leaves next, and all after it follow.";
    private static final String TIMER =
            "The timer runs while a packet is on its way and unacknowledged. It starts again when more is"
                    + " acknowledged and when you go back, and at no other time. It is off when all is acknowledged.";
    private static final String RETRIES =
            "Going back uses one of 7 retries, and you have all 7 again when more is acknowledged. Give up if you"
                    + " must go back and have none left.";

    static final Exercise EXERCISE = new Exercise(
            "go-back-n",
            "Go-Back-N and its timer",
            "MyGoBackN",
            Retransmitter.class,
            List.of(IN_ORDER, WINDOW, RELEASES, STALE, GOES_BACK, TIMER, RETRIES, TestBench.DELIVERY_RULE),
            List.of(
                    test("no-loss", "Two WRITEs, and nothing is lost", requester -> requester.post(3, 1)),
                    new GradedTest(
                            "window", "A long cable holds more packets than the window", GoBackNExercise::window),
                    test(
                            "nak",
                            "The second packet of six is lost",
                            requester -> requester.lose(1).post(6)),
                    test(
                            "lost-tail",
                            "The last packet is lost, and only the timer can tell",
                            requester -> requester.lose(5).post(6)),
                    test(
                            "lost-resend",
                            "A packet is lost twice, and there is no second NAK",
                            requester -> requester.lose(1, 1).post(5)),
                    test(
                            "lost-ack",
                            "An ACK is lost, and the answer to a resend covers more than was sent again",
                            GoBackNExercise::lostAck),
                    test(
                            "stale",
                            "An ACK comes twice, and a NAK comes after its gap has closed",
                            GoBackNExercise::stale),
                    test(
                            "steady-posts",
                            "New messages keep leaving while the oldest packet is missing",
                            GoBackNExercise::steadyPosts),
                    test("many-losses", "Ten losses, with progress between them", GoBackNExercise::manyLosses),
                    new GradedTest(
                            "late-nak",
                            "On a long cable, a NAK comes late and acknowledges nothing",
                            GoBackNExercise::lateNak),
                    test(
                            "last-retry",
                            "The last retry brings a NAK that acknowledges a packet",
                            requester -> requester.loseSevenTimes().lose(1).post(3)),
                    new GradedTest(
                            "nak-too-many",
                            "The last retry brings a NAK that acknowledges nothing",
                            GoBackNExercise::nakTooMany),
                    new GradedTest(
                            "stray-answers",
                            "While a packet is lost again and again, ACKs and NAKs come for other PSNs",
                            GoBackNExercise::strayAnswers),
                    new GradedTest("dead-peer", "Nothing ever arrives", GoBackNExercise::deadPeer),
                    new GradedTest("wrap", "The PSNs wrap, with losses on both sides of 0", GoBackNExercise::wrap)),
            null);

    private static final long TIMEOUT_NS = 100 * Time.MICROSECOND_NS;

    /** A timer that is started a few packets early or late does no harm. */
    private static final long TIMER_SLACK_NS = TIMEOUT_NS / 5;

    private static final int PACKETS_PER_ACK = 4;

    private final Retransmitter student;
    private final RequestBuilder builder;
    private final Timer timer;
    private int releasedEndPsn;
    private boolean hasGivenUp;

    // What a requester that keeps the rules would know.
    private int unackedPsn;
    private int nextPsn;
    private int freshPsn;
    private int postedEndPsn;
    private int retriesLeft = Retransmitter.RETRIES;
    private long deadlineNs;
    private String lastCall = "";

    /** The rule that says which packet is next. */
    private String ruleOfNext = IN_ORDER;

    private GoBackNExercise(TestBench bench) {
        super(bench, bench.room().a, Lane.DATA);
        this.builder = new RequestBuilder(qp, bench.setup.pathMtuBytes);
        this.timer = new Timer(qp.nic().timers(), this::onTimeout);
        this.unackedPsn = bench.setup.firstPsn;
        this.nextPsn = unackedPsn;
        this.freshPsn = unackedPsn;
        this.postedEndPsn = unackedPsn;
        this.releasedEndPsn = unackedPsn;
        this.student = bench.submission.newInstance(Retransmitter.class);
    }

    private static GoBackNExercise open(TestBench bench) {
        GoBackNExercise requester = install(bench, true, GoBackNExercise::new);
        requester.student.start(requester, bench.setup.firstPsn);
        return requester;
    }

    private static GradedTest test(String name, String situation, Consumer<GoBackNExercise> traffic) {
        return new GradedTest(name, situation, bench -> {
            traffic.accept(open(bench));
            bench.finish();
        });
    }

    private static void window(TestBench bench) {
        bench.setup.delayNs = 20 * Time.MICROSECOND_NS;
        open(bench).post(30);
        bench.finish();
    }

    private static void lostAck(GoBackNExercise requester) {
        requester.bench.planForAck(Action.DROP);
        requester.bench.planForAck(Action.DROP);
        requester.post(8);
    }

    /** The delayed packet fills the gap, and the ACK of the packet after it overtakes the delayed NAK. */
    private static void stale(GoBackNExercise requester) {
        TestBench bench = requester.bench;
        bench.planForAck(Action.DUPLICATE);
        requester.post(1);
        bench.room().settle();
        bench.planForRequest(1, Action.DELAY);
        bench.planForNak(Action.DELAY);
        requester.post(1);
        bench.room().runFor(2 * Time.MICROSECOND_NS);
        requester.post(1);
    }

    private static void steadyPosts(GoBackNExercise requester) {
        requester.bench.planForNak(Action.DROP);
        requester.lose(0);
        for (int message = 0; message < 5; message++) {
            requester.post(1);
            requester.bench.room().runFor(30 * Time.MICROSECOND_NS);
        }
    }

    private static void manyLosses(GoBackNExercise requester) {
        for (int message = 0; message < 10; message++) {
            requester.lose(2 * message).post(2);
            requester.bench.room().settle();
        }
    }

    private static void lateNak(TestBench bench) {
        bench.setup.delayNs = 20 * Time.MICROSECOND_NS;
        open(bench).lose(0).post(3);
        bench.finish();
    }

    private static void nakTooMany(TestBench bench) {
        open(bench).loseSevenTimes().lose(0).post(3);
        bench.finishWith(List.of(CompletionStatus.RETRY_EXCEEDED), RETRIES);
    }

    private static void strayAnswers(TestBench bench) {
        GoBackNExercise requester = open(bench);
        requester.post(1);
        bench.room().settle();
        requester
                .lose(IntStream.generate(() -> 1)
                        .limit(2 * Retransmitter.RETRIES)
                        .toArray())
                .post(1);
        for (int relativePsn : new int[] {0, 2}) {
            for (int syndrome : new int[] {Syndrome.ACK, Syndrome.NAK_SEQUENCE_ERROR}) {
                bench.room().runFor(TIMEOUT_NS + TIMEOUT_NS / 3);
                StrayPacket.answer(bench, syndrome, relativePsn);
            }
        }
        bench.finishWith(List.of(CompletionStatus.SUCCESS, CompletionStatus.RETRY_EXCEEDED), RETRIES);
    }

    private static void deadPeer(TestBench bench) {
        open(bench).lose(new int[2 * Retransmitter.RETRIES]).post(1);
        bench.finishWith(List.of(CompletionStatus.RETRY_EXCEEDED), RETRIES);
    }

    private static void wrap(TestBench bench) {
        bench.setup.firstPsn = TestBench.NEAR_WRAP_PSN;
        open(bench).lose(2, 3, 3, 11).post(6, 6);
        bench.finish();
    }

    /** The first three packets, so that only the timer sends them again. */
    private GoBackNExercise loseSevenTimes() {
        IntStream.range(0, Retransmitter.RETRIES).forEach(attempt -> lose(0, 1, 2));
        return this;
    }

    private GoBackNExercise lose(int... relativePsns) {
        IntStream.of(relativePsns).forEach(psn -> bench.planForRequest(psn, Action.DROP));
        return this;
    }

    private void post(int... packetsOfMessages) {
        for (int packets : packetsOfMessages) {
            bench.write(packets * bench.setup.pathMtuBytes);
            qp.sendQueue().get(qp.sendQueue().tail() - 1).assignPsns(postedEndPsn, bench.setup.pathMtuBytes);
            postedEndPsn = Psn.add(postedEndPsn, packets);
            student.onPosted(packets);
            judgeAfter("onPosted(" + packets + ")", RELEASES, false);
        }
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        if (hasGivenUp) {
            return false;
        }
        boolean isWindowFull = Psn.distance(unackedPsn, nextPsn) >= Retransmitter.WINDOW_PACKETS;
        int right = nextPsn == postedEndPsn || isWindowFull ? Retransmitter.NONE : nextPsn;
        int given = student.nextPsn();
        bench.require(
                given == right,
                isWindowFull && given == nextPsn ? WINDOW : ruleOfNext,
                "After " + lastCall + ", nextPsn() gave " + nameOf(given) + ", and not " + nameOf(right)
                        + ". The oldest unacknowledged PSN is " + unackedPsn + ".");
        WorkRequest request = requestOf(given);
        if (request == null) {
            return false;
        }
        Packet packet = requireNonNull(
                builder.build(transmitter, peer.envelope(), peer.connection().remoteQpn(), request, given));
        packet.bth()
                .ackRequest(packet.opcode().position().endsMessage() || given % PACKETS_PER_ACK == PACKETS_PER_ACK - 1);
        peer.sender().sendData(transmitter, nowNs);
        onSent(given, nowNs);
        return true;
    }

    private static String nameOf(int psn) {
        return psn == Retransmitter.NONE ? "NONE" : String.valueOf(psn);
    }

    private @Nullable WorkRequest requestOf(int psn) {
        return LongStream.range(qp.sendQueue().head(), qp.sendQueue().tail())
                .mapToObj(qp.sendQueue()::get)
                .filter(request -> psn == Psn.of(psn) && Psn.isWithin(psn, request.firstPsn(), request.endPsn()))
                .findFirst()
                .orElse(null);
    }

    private void onSent(int psn, long nowNs) {
        deadlineNs = nextPsn == unackedPsn ? nowNs + TIMEOUT_NS : deadlineNs;
        nextPsn = Psn.next(psn);
        if (Psn.isBefore(psn, freshPsn)) {
            qp.probe().count(Counter.RETRANSMITTED_PACKETS);
        } else {
            freshPsn = nextPsn;
        }
        ruleOfNext = nextPsn == freshPsn ? IN_ORDER : GOES_BACK;
        judgeAfter("nextPsn() gave " + psn, RELEASES, false);
    }

    @Override
    void onPacket(Packet answer) {
        int psn = answer.psn();
        boolean isAck = Syndrome.isAck(answer.aeth().syndrome());
        boolean isStale = !Psn.isWithin(psn, unackedPsn, freshPsn);
        boolean mustGiveUp = false;
        if (isStale) {
            ruleOfNext = STALE;
        } else {
            acknowledgeBefore(isAck ? Psn.next(psn) : psn);
            mustGiveUp = !isAck && !goBack();
        }
        if (isAck) {
            student.onAck(psn);
        } else {
            student.onNak(psn);
        }
        judgeAfter((isAck ? "onAck(" : "onNak(") + psn + ")", isStale ? STALE : RELEASES, mustGiveUp);
    }

    private void onTimeout() {
        boolean mustGiveUp = !goBack();
        student.onTimeout();
        judgeAfter("onTimeout()", RELEASES, mustGiveUp);
    }

    private void acknowledgeBefore(int psn) {
        if (psn != unackedPsn) {
            unackedPsn = psn;
            retriesLeft = Retransmitter.RETRIES;
            deadlineNs = nowNs() + TIMEOUT_NS;
        }
        if (Psn.isBefore(nextPsn, psn)) {
            nextPsn = psn;
            ruleOfNext = RELEASES;
        }
    }

    /** Returns false if no retry is left. */
    private boolean goBack() {
        nextPsn = unackedPsn;
        ruleOfNext = GOES_BACK;
        return retriesLeft-- > 0;
    }

    private void judgeAfter(String call, String ruleOfRelease, boolean mustGiveUp) {
        lastCall = call;
        String after = "After " + call + ", ";
        bench.require(
                hasGivenUp == mustGiveUp,
                RETRIES,
                after
                        + (hasGivenUp
                                ? "you gave up with retries left."
                                : "you did not give up, though all retries were used."));
        bench.require(
                releasedEndPsn == unackedPsn,
                ruleOfRelease,
                after + "the first packet that you have not released is " + releasedEndPsn + ", and not " + unackedPsn
                        + ".");
        if (hasGivenUp) {
            timer.cancel();
            if (!qp.sendQueue().isEmpty()) {
                qp.failSend(Status.RETRY_EXCEEDED, "its retries are used up.");
            }
        } else if (unackedPsn == postedEndPsn) {
            bench.require(!timer.isArmed(), TIMER, after + "all is acknowledged, and the timer still runs.");
        } else if (nextPsn != unackedPsn && bench.require(timer.isArmed(), TIMER, after + "the timer is off.")) {
            bench.require(
                    Math.abs(timer.deadlineNs() - deadlineNs) <= TIMER_SLACK_NS,
                    TIMER,
                    after + "the timer is due at " + Units.formatTime(timer.deadlineNs()) + ", and not at "
                            + Units.formatTime(deadlineNs) + ".");
        }
        wake();
    }

    @Override
    public void startTimer() {
        timer.arm(nowNs() + TIMEOUT_NS);
    }

    @Override
    public void stopTimer() {
        timer.cancel();
    }

    @Override
    public void release(int psn) {
        bench.require(psn == Psn.of(psn), IN_ORDER, "You called release(" + psn + "), and that is no PSN.");
        releasedEndPsn = Psn.isBefore(psn, releasedEndPsn) ? releasedEndPsn : Psn.next(psn);
        while (!qp.sendQueue().isEmpty()
                && !Psn.isBefore(releasedEndPsn, qp.sendQueue().oldest().endPsn())) {
            qp.completeSend(Status.SUCCESS);
        }
    }

    @Override
    public void giveUp() {
        hasGivenUp = true;
    }
}
