package org.jroce.exercise;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.agrona.CloseHelper;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;
import org.jroce.learn.room.Side;
import org.jroce.learn.room.Step;
import org.jroce.report.Cells;
import org.jroce.report.LadderArrow;
import org.jroce.transport.qp.QpContext;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * One test's two hosts, of which one has the student's part in it, and the other is a plain jroce NIC. The run stops at
 * the first broken rule.
 */
public final class TestBench implements AutoCloseable {
    public static final String DELIVERY_RULE = "Every message completes once, and its bytes arrive intact.";

    /** The first PSN of the tests in which PSNs wrap. */
    public static final int NEAR_WRAP_PSN = Psn.MAX - 2;

    public final RoomSetup setup = new RoomSetup();
    public final Submission submission;

    // Another thread reads these if the student's code never returns.
    private volatile @Nullable Classroom room;
    private volatile @Nullable BrokenRule broken;

    private final List<CompletionStatus> completions = new ArrayList<>();
    private Classroom.@Nullable Pair qps;
    private int messages;
    private int postedBytes;
    private String summary = "";
    private @Nullable Double contestScore;

    /** @param seen what the student's code did instead */
    public record BrokenRule(String rule, String seen, long timeNs) {}

    /** Ends a run that has broken a rule. It is thrown between steps, so the student's code cannot catch it. */
    public static final class RunStopped extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public TestBench(Submission submission) {
        this.submission = submission;
        setup.device.noCongestionControl();
    }

    /** Builds the room from {@link #setup}, and connects one QP of each host. */
    public Classroom open() {
        Classroom opened = new Classroom(setup, Map.of());
        room = opened;
        qps = opened.connect();
        byte[] bytes = new byte[Side.MEMORY_BYTES];
        new SplittableRandom(1).nextBytes(bytes);
        opened.a.memory.buffer().put(0, bytes);
        opened.watch(this::onStep);
        return opened;
    }

    /** The run goes on until its clock moves, so that a wrong packet leaves and is seen in the ladder. */
    private void onStep(Step step) {
        BrokenRule first = broken;
        if (first != null && step.timeNs() > first.timeNs) {
            throw new RunStopped();
        }
        Completion completion = new Completion();
        while (room().a.completions.poll(completion)) {
            completions.add(completion.status());
        }
    }

    public Classroom room() {
        return requireNonNull(room);
    }

    public Classroom.Pair qps() {
        return requireNonNull(qps);
    }

    /** The engine's side of a host's QP. */
    public static QpContext contextOf(Side side) {
        List<QpContext> contexts = new ArrayList<>();
        side.engine.forEachQueuePair(contexts::add);
        return contexts.get(0);
    }

    /** Notes the first rule that does not hold, and returns whether this one does. */
    public boolean require(boolean holds, String rule, String seen) {
        if (!holds && broken == null) {
            broken = new BrokenRule(rule, seen, room == null ? 0 : room().nowNs());
        }
        return holds;
    }

    /** Posts WRITEs that fill B's memory one after the other. */
    public void write(int... sizes) {
        for (int bytes : sizes) {
            long address = room().b.memory.address() + postedBytes;
            post("WRITE", new SendRequest().write(address, room().b.memory.remoteKey()), bytes);
        }
    }

    /** Posts a request for the next bytes of A's memory. */
    public void post(String verb, SendRequest request, int bytes) {
        request.buffer(room().a.memory, postedBytes, bytes);
        postedBytes += bytes;
        messages++;
        room().act(
                        "A posts a " + verb + " of " + bytes + " bytes.",
                        () -> qps().a().post(request));
    }

    /** Plans an action for the next request from A with this PSN, counted from A's first. */
    public void planForRequest(int relativePsn, Action action) {
        plan(true, packet -> packet.psn() == Psn.add(setup.firstPsn, relativePsn), action);
    }

    public void planForAck(Action action) {
        plan(false, packet -> Syndrome.isAck(packet.aeth().syndrome()), action);
    }

    public void planForNak(Action action) {
        plan(false, packet -> !Syndrome.isAck(packet.aeth().syndrome()), action);
    }

    private void plan(boolean isFromA, Predicate<Packet> selects, Action action) {
        room().plan(sent -> sent.isFromA() == isFromA && selects.test(requireNonNull(sent.packet())), action);
    }

    /** Runs to the end, by which all that was posted must have arrived. */
    public void finish() {
        finishWith(Collections.nCopies(messages, CompletionStatus.SUCCESS), DELIVERY_RULE);
        int firstWrong =
                room().a.memory.buffer(0, postedBytes).mismatch(room().b.memory.buffer(0, postedBytes));
        require(firstWrong < 0, DELIVERY_RULE, "B's memory differs from A's at byte " + firstWrong + ".");
        summary = Cells.count(postedBytes, "byte") + " arrived intact in "
                + Cells.count(room().frames().size(), "frame") + ".";
    }

    /** Runs to the end, by which A's program must have these completions. */
    public void finishWith(List<CompletionStatus> expected, String rule) {
        room().settle();
        room().say("Nothing is left to happen.");
        require(
                completions.equals(expected),
                rule,
                "A's program got the completions " + completions + ", and not " + expected + ".");
        summary = "A's program got " + completions + " after "
                + Cells.count(room().frames().size(), "frame") + ".";
    }

    public void report(String figures, double score) {
        summary = figures;
        contestScore = score;
    }

    public String summary() {
        return summary;
    }

    public @Nullable Double contestScore() {
        return contestScore;
    }

    public @Nullable BrokenRule broken() {
        return broken;
    }

    /** Up to the broken rule, if there is one. */
    public List<LadderArrow> arrows() {
        Classroom opened = room;
        BrokenRule first = broken;
        long endNs = first == null ? Time.NEVER : first.timeNs;
        return opened == null
                ? List.of()
                : Step.arrowsOf(opened.steps().stream()
                        .filter(step -> step.timeNs() <= endNs)
                        .toList());
    }

    @Override
    public void close() {
        CloseHelper.close(room);
    }
}
