package org.jroce.exercise.parts;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.Exercise.GradedTest;
import org.jroce.exercise.TestBench;
import org.jroce.exercise.api.RequestHandler;
import org.jroce.exercise.api.RequestHandler.Execution;
import org.jroce.exercise.api.RequestHandler.IncomingRequest;
import org.jroce.exercise.api.RequestHandler.NakKind;
import org.jroce.learn.room.Classroom;
import org.jroce.report.PacketLine;
import org.jroce.transport.qp.InboundMessage;
import org.jroce.transport.qp.Verdict;
import org.jroce.transport.schedule.Transmitter;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/** A responder whose every decision is the student's. A is jroce's own requester. */
final class ResponderExercise extends StudentHalf {
    private static final String EXECUTES =
            "The packet with the expected PSN is carried out, once. No other packet is. PSNs have 24 bits, and wrap.";
    private static final String ACKS =
            "A packet that is carried out and has AckReq gets an ACK with its own PSN. One without AckReq may.";
    private static final String MSN =
            "The MSN of an answer is the number of messages that have been carried out to their end.";
    private static final String GAP =
            "A packet that is up to 2^23 - 1 ahead of the expected PSN gets a sequence NAK, with the expected PSN.";
    private static final String ONE_NAK =
            "After any NAK, packets that are ahead get no answer, until the expected one has been carried out.";
    private static final String DUPLICATES =
            "Any other packet is a duplicate. If it has AckReq it gets an ACK, and otherwise it may. That ACK's PSN is"
                    + " from the duplicate's own up to the last that was carried out.";
    private static final String REFUSES =
            "A packet that cannot be carried out gets the NAK of its kind, with its own PSN, which is still expected.";

    static final Exercise EXERCISE = new Exercise(
            "responder",
            "The responder's ACKs and NAKs",
            "MyResponder",
            RequestHandler.class,
            List.of(EXECUTES, ACKS, MSN, GAP, ONE_NAK, DUPLICATES, REFUSES, TestBench.DELIVERY_RULE),
            List.of(
                    test("in-order", "A WRITE of three packets", bench -> bench.write(2500)),
                    test("messages", "Four WRITEs, one after the other", bench -> bench.write(8, 2000, 0, 3000)),
                    test(
                            "long-message",
                            "A WRITE of ten packets, which asks for ACKs in its middle",
                            bench -> bench.write(10_000)),
                    test("loss", "The second packet of five is lost", bench -> lose(bench, 5000, 1)),
                    test(
                            "two-losses",
                            "Another packet is lost after the first gap has closed",
                            ResponderExercise::twoLosses),
                    test("lost-nak", "The NAK is lost, and A's timer sends duplicates", ResponderExercise::lostNak),
                    test("lost-ack", "The ACK is lost, and A's timer sends duplicates", ResponderExercise::lostAck),
                    test(
                            "duplicates-in-gap",
                            "Duplicates come while a NAK is out, and then the gap again",
                            ResponderExercise::duplicatesInGap),
                    new GradedTest(
                            "far-ahead", "A long cable brings many packets behind a gap", ResponderExercise::farAhead),
                    test("overtaken", "A packet is delayed, and comes twice in the end", ResponderExercise::overtaken),
                    test("not-ready", "A SEND comes before its receive request", ResponderExercise::notReady),
                    new GradedTest("wrong-key", "A WRITE has a wrong R_Key", ResponderExercise::wrongKey),
                    new GradedTest("gap-at-wrap", "The last PSN before the wrap is lost", ResponderExercise::gapAtWrap),
                    new GradedTest("wrap", "The PSNs wrap, with a loss and duplicates", ResponderExercise::wrap)),
            null);

    private static final int RNR_TIMER_CODE = 6;

    private final RequestHandler student;
    private final InboundMessage message;
    private final Deque<StudentAnswer> due = new ArrayDeque<>();

    // What a responder that keeps the rules would know.
    private int expectedPsn;
    private int msn;
    private boolean nakSent;

    /** @param nak null for an ACK */
    private record StudentAnswer(@Nullable NakKind nak, int psn, int msn) {
        @Override
        public String toString() {
            return (nak == null ? "ack(" : "nak(" + nak + ", ") + psn + ", " + msn + ")";
        }
    }

    private ResponderExercise(TestBench bench) {
        super(bench, bench.room().b, Lane.CONTROL);
        this.message = new InboundMessage(qp, bench.setup.pathMtuBytes);
        this.expectedPsn = bench.setup.firstPsn;
        this.student = bench.submission.newInstance(RequestHandler.class);
        student.start(expectedPsn);
    }

    private static GradedTest test(String name, String situation, Consumer<TestBench> traffic) {
        return new GradedTest(name, situation, bench -> {
            open(bench);
            traffic.accept(bench);
            bench.finish();
        });
    }

    /** With this window, A asks for an ACK in every fourth packet. */
    private static void open(TestBench bench) {
        bench.setup.device.sendWindow(16);
        install(bench, false, ResponderExercise::new);
    }

    private static void duplicatesInGap(TestBench bench) {
        bench.planForAck(Action.DROP);
        bench.planForNak(Action.DROP);
        bench.planForRequest(5, Action.DROP);
        lose(bench, 7000, 5);
    }

    private static void farAhead(TestBench bench) {
        bench.setup.delayNs = 50 * Time.MICROSECOND_NS;
        bench.setup.pathMtuBytes = 256;
        install(bench, false, ResponderExercise::new);
        lose(bench, 40 * 256, 1);
        bench.finish();
    }

    private static void lose(TestBench bench, int bytes, int relativePsn) {
        bench.planForRequest(relativePsn, Action.DROP);
        bench.write(bytes);
    }

    private static void twoLosses(TestBench bench) {
        lose(bench, 3000, 1);
        bench.room().settle();
        lose(bench, 4000, 3);
    }

    private static void lostNak(TestBench bench) {
        bench.planForNak(Action.DROP);
        lose(bench, 4000, 2);
    }

    private static void lostAck(TestBench bench) {
        bench.planForAck(Action.DROP);
        bench.write(2500);
    }

    private static void overtaken(TestBench bench) {
        bench.planForRequest(1, Action.DELAY);
        bench.write(3000, 8);
    }

    private static void notReady(TestBench bench) {
        Classroom room = bench.room();
        bench.write(8);
        bench.post("SEND", new SendRequest().send(), 2500);
        room.runFor(100 * Time.MICROSECOND_NS);
        room.act(
                "B posts a receive request.",
                () -> bench.qps().b().post(new ReceiveRequest().buffer(room.b.memory, 8, 4096)));
    }

    private static void wrongKey(TestBench bench) {
        install(bench, false, ResponderExercise::new);
        MemoryRegion memory = bench.room().b.memory;
        bench.write(8);
        bench.post("WRITE", new SendRequest().write(memory.address(), memory.remoteKey() + 1), 2500);
        bench.finishWith(List.of(CompletionStatus.SUCCESS, CompletionStatus.REMOTE_ACCESS_ERROR), REFUSES);
    }

    private static void gapAtWrap(TestBench bench) {
        bench.setup.firstPsn = TestBench.NEAR_WRAP_PSN;
        open(bench);
        lose(bench, 5000, 2);
        bench.finish();
    }

    private static void wrap(TestBench bench) {
        bench.setup.firstPsn = TestBench.NEAR_WRAP_PSN;
        install(bench, false, ResponderExercise::new);
        bench.planForAck(Action.DROP);
        bench.write(3000); // Its duplicates come while PSN 0 is expected.
        bench.room().settle();
        lose(bench, 3000, 3);
        bench.finish();
    }

    @Override
    void onPacket(Packet packet) {
        ArrivedRequest request = new ArrivedRequest(packet);
        student.onRequest(request);
        int ahead = Psn.distance(expectedPsn, packet.psn());
        String seen = "B expected PSN " + expectedPsn + ", and got " + PacketLine.describe(packet, packet.psn())
                + ". You called " + (request.calls.isEmpty() ? "nothing" : String.join(", ", request.calls)) + ".";
        bench.require(request.executions == (ahead == 0 ? 1 : 0), EXECUTES, seen);
        if (ahead == 0) {
            judgeExpected(request, seen);
        } else if (ahead > 0) {
            bench.require(
                    nakSent
                            ? request.answers.isEmpty()
                            : request.isAnsweredBy(NakKind.SEQUENCE_ERROR, expectedPsn, expectedPsn),
                    nakSent ? ONE_NAK : GAP,
                    seen);
            nakSent = true;
        } else {
            bench.require(
                    request.mayStayUnanswered() || request.isAnsweredBy(null, packet.psn(), Psn.previous(expectedPsn)),
                    DUPLICATES,
                    seen);
        }
        bench.require(
                request.answers.stream().allMatch(answer -> answer.msn == msn), MSN, seen + " The MSN is " + msn + ".");
        due.addAll(request.answers);
        wake();
    }

    private void judgeExpected(ArrivedRequest request, String seen) {
        int psn = expectedPsn;
        nakSent = request.execution != Execution.DONE;
        if (nakSent) {
            bench.require(request.isAnsweredBy(NakKind.valueOf(request.execution.name()), psn, psn), REFUSES, seen);
        } else {
            bench.require(request.mayStayUnanswered() || request.isAnsweredBy(null, psn, psn), ACKS, seen);
            expectedPsn = Psn.next(psn);
            msn += request.endsMessage() ? 1 : 0;
        }
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        StudentAnswer answer = due.poll();
        if (answer == null) {
            return false;
        }
        int syndrome = answer.nak == null
                ? Syndrome.ACK
                : switch (answer.nak) {
                    case SEQUENCE_ERROR -> Syndrome.NAK_SEQUENCE_ERROR;
                    case RECEIVER_NOT_READY -> Syndrome.rnrNak(RNR_TIMER_CODE);
                    case ACCESS_ERROR -> Syndrome.NAK_REMOTE_ACCESS_ERROR;
                };
        peer.begin(transmitter, Opcode.RC_ACKNOWLEDGE, Psn.of(answer.psn), 0)
                .aeth()
                .write(syndrome, Psn.of(answer.msn));
        peer.sender().sendAck(transmitter, nowNs);
        return true;
    }

    private final class ArrivedRequest implements IncomingRequest {
        /** More calls than this for one packet tell nothing new. */
        private static final int MAX_CALLS = 5;

        final List<String> calls = new ArrayList<>();
        final List<StudentAnswer> answers = new ArrayList<>();
        int executions;
        Execution execution = Execution.DONE;
        private final Packet packet;

        ArrivedRequest(Packet packet) {
            this.packet = packet;
        }

        boolean mayStayUnanswered() {
            return answers.isEmpty() && !ackRequest();
        }

        /** Whether there is just one answer, of this kind and with a PSN in this range. */
        boolean isAnsweredBy(@Nullable NakKind nak, int firstPsn, int lastPsn) {
            return answers.size() == 1
                    && answers.get(0).nak == nak
                    && answers.get(0).psn == Psn.of(answers.get(0).psn)
                    && Psn.isWithin(answers.get(0).psn, firstPsn, Psn.next(lastPsn));
        }

        @Override
        public int psn() {
            return packet.psn();
        }

        @Override
        public boolean ackRequest() {
            return packet.bth().ackRequest();
        }

        @Override
        public boolean endsMessage() {
            return packet.opcode().position().endsMessage();
        }

        @Override
        public Execution execute() {
            Verdict verdict = message.checkOpcodeOrder(packet.opcode());
            execution = switch (verdict == Verdict.ACCEPTED ? message.accept(packet, qp.ownTarget()) : verdict) {
                case ACCEPTED -> Execution.DONE;
                case NO_RECEIVE_REQUEST -> Execution.RECEIVER_NOT_READY;
                default -> Execution.ACCESS_ERROR;
            };
            executions++;
            if (calls.size() < MAX_CALLS) {
                calls.add("execute() with the result " + execution);
            }
            return execution;
        }

        @Override
        public void ack(int psn, int givenMsn) {
            answer(new StudentAnswer(null, psn, givenMsn));
        }

        @Override
        public void nak(NakKind kind, int psn, int givenMsn) {
            answer(new StudentAnswer(requireNonNull(kind), psn, givenMsn));
        }

        private void answer(StudentAnswer answer) {
            if (calls.size() < MAX_CALLS) {
                calls.add(answer.toString());
                answers.add(answer);
            }
        }
    }
}
