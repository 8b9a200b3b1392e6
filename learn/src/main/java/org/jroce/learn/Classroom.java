package org.jroce.learn;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.fault.Action;
import org.jroce.core.fault.FaultInjector;
import org.jroce.core.fault.Hop;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Route;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Threading;
import org.jroce.verbs.Transport;
import org.jroce.verbs.internal.device.Wiring;
import org.jspecify.annotations.Nullable;

/** Hosts A and B, and a 10 Gb/s cable between them. No clock runs by itself, so a breakpoint stops time. */
public final class Classroom implements AutoCloseable {
    public static final int PATH_MTU_BYTES = 1024;

    private static final double NS_PER_BYTE = 0.8;
    private static final long DELAY_NS = 2 * Time.MICROSECOND_NS;

    /** About a millisecond. */
    private static final int ACK_TIMEOUT_CODE = 8;

    /** The limit on steps does not count hidden steps, so this limit is needed to end a lesson that hides them. */
    private static final int MAX_PASSES = 20_000;

    private static final Route A_TO_B = Route.roceV2(
            new MacAddress(0x0200_0000_000AL),
            new MacAddress(0x0200_0000_000BL),
            Gid.ofIpv4(0xC612_0001),
            Gid.ofIpv4(0xC612_0002));

    public final Side a;
    public final Side b;

    Consumer<Frame> tap = frame -> {};

    private final StepRecorder recorder = new StepRecorder();
    private final FaultInjector injector = new FaultInjector(List.of(), this::nowNs);
    private final Map<Integer, Action> studentsChoices;
    private final Map<Integer, Action> lessonsChoices = new HashMap<>();
    private final Queue<Arrival> arrivals = new PriorityQueue<>(Comparator.comparingLong(Arrival::timeNs));
    private Function<Frame, String> noteOf = frame -> "";
    private long nowNs;
    private int framesSent;
    private int passes;

    /** Two QPs that are connected to each other. */
    public record Pair(QueuePair a, QueuePair b) {}

    /** @param frame the bytes that arrive, which a fault may have changed */
    private record Arrival(long timeNs, SentFrame sent, Frame frame, boolean isCopy) {}

    Classroom(DeviceOptions.Builder builder, Map<Integer, Action> studentsChoices) {
        DeviceOptions options =
                builder.threading(Threading.CALLER).pathMtu(PATH_MTU_BYTES).build();
        Wiring wiring = new Wiring(() -> nowNs, new SplittableRandom(1), UnaryOperator.identity(), recorder, null);
        this.studentsChoices = studentsChoices;
        this.a = new Side("A", A_TO_B, 100, options, wiring);
        this.b = new Side("B", A_TO_B.reversed(), 5100, options, wiring);
    }

    public static ConnectOptions.Builder options() {
        return ConnectOptions.builder().ackTimeout(ACK_TIMEOUT_CODE);
    }

    /** Connects two new QPs, without showing that as a step. */
    public Pair connect(Transport transport, PathOptions.Builder path) {
        Pair pair = new Pair(a.createQp(transport), b.createQp(transport));
        pair.a.connect(pair.b.endpoint(), options().path(path.build()).build());
        pair.b.connect(pair.a.endpoint(), options().path(path.build()).build());
        recorder.skip(snapshots());
        return pair;
    }

    public Pair connect() {
        return connect(Transport.RC, PathOptions.builder());
    }

    /** From the start of A's memory to the start of B's. */
    public SendRequest write(int bytes) {
        return new SendRequest().write(b.memory.address(), b.memory.remoteKey()).buffer(a.memory, 0, bytes);
    }

    /** @param ahead 1 for the next frame to leave either host, 2 for the one after it, and so on */
    public void plan(int ahead, Action action) {
        lessonsChoices.put(framesSent + ahead, action);
    }

    public void noteOnEachFrame(Function<Frame, String> note) {
        noteOf = note;
    }

    /** From now on, only these steps and the applications' steps are shown. */
    public void showOnly(Predicate<Step> shows) {
        recorder.shows = shows;
    }

    /** Records a step in which an application does something, such as posting a request. */
    public void act(String what, Runnable work) {
        work.run();
        a.device.progress();
        b.device.progress();
        record(Step.Cause.APPLICATION, what, null);
    }

    /** Posts a request as a step of its own, and runs until nothing is left to happen. */
    public void postAndSettle(String what, QueuePair qp, SendRequest request) {
        act(what, () -> qp.post(request));
        settle();
    }

    public void say(String what) {
        act(what, () -> {});
    }

    /** Runs until nothing is left to happen. */
    public void settle() {
        runUntil(() -> false);
    }

    public void runUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean() && nextNs() != Time.NEVER) {
            step();
        }
    }

    public void runFor(long timeNs) {
        long endNs = nowNs + timeNs;
        runUntil(() -> nextNs() > endNs);
        nowNs = endNs;
    }

    private long nextNs() {
        return Math.min(arrivals.isEmpty() ? Time.NEVER : arrivals.element().timeNs, Math.min(dueNs(a), dueNs(b)));
    }

    private static long dueNs(Side side) {
        return Math.max(side.engine.nextDeadlineNs(), side.wireFreeNs);
    }

    /** Moves the clock to the next event, and gives the engine that it is for one pass. */
    private void step() {
        if (recorder.isFull() || ++passes > MAX_PASSES) {
            throw new IllegalStateException("it has run for too many steps");
        }
        nowNs = Math.max(nowNs, nextNs());
        if (!arrivals.isEmpty() && arrivals.element().timeNs <= nowNs) {
            deliver(arrivals.remove());
        } else {
            letSend(dueNs(a) <= nowNs ? a : b);
        }
    }

    private void deliver(Arrival arrival) {
        SentFrame sent = new SentFrame(
                arrival.sent.number(), arrival.sent.isFromA(), arrival.frame, Action.NONE, arrival.sent.note());
        Side to = sent.isFromA() ? b : a;
        to.link.arriving = sent.frame();
        to.device.progress();
        record(Step.Cause.ARRIVAL, to.name + " receives " + sent.line(), sent);
    }

    private void letSend(Side from) {
        // The first pass has no room to send, so that a timeout and the packet that it resends are separate steps.
        from.device.progress();
        recordTimer(from);
        from.link.sent = null;
        from.link.hasRoom = true;
        from.device.progress();
        from.link.hasRoom = false;
        Frame frame = from.link.sent;
        if (frame != null) {
            SentFrame sent = transmit(from, frame);
            record(Step.Cause.DEPARTURE, sent.departure(), sent);
        } else {
            recordTimer(from);
        }
    }

    private void recordTimer(Side side) {
        if (recorder.hasDecisions()) {
            record(Step.Cause.TIMER, side.name + "'s timer runs out", null);
        }
    }

    private SentFrame transmit(Side from, Frame frame) {
        framesSent++;
        Action action = studentsChoices.getOrDefault(framesSent, lessonsChoices.getOrDefault(framesSent, Action.NONE));
        SentFrame sent =
                new SentFrame(framesSent, from.equals(a), frame, Action.NONE, noteOf.apply(frame)).with(action);
        from.wireFreeNs = nowNs + Math.round(frame.lineBytes() * NS_PER_BYTE);
        long arrivalNs = from.wireFreeNs + DELAY_NS;
        Frame onCable = Frame.of(frame.toBytes());
        if (injector.apply(sent.action(), 0, onCable, Hop.SENT)) {
            arrivals.add(new Arrival(arrivalNs, sent, onCable, false));
        }
        injector.release(nowNs, copy -> arrivals.add(new Arrival(arrivalNs + 1, sent, copy.frame(), true)));
        tap.accept(onCable);
        return sent;
    }

    private void record(Step.Cause kind, String headline, @Nullable SentFrame sent) {
        // A duplicate is not offered to the student, because its original may already have arrived.
        SentFrame inFlight = kind == Step.Cause.DEPARTURE
                ? sent
                : arrivals.stream()
                        .filter(arrival -> !arrival.isCopy)
                        .map(Arrival::sent)
                        .max(Comparator.comparingInt(SentFrame::number))
                        .orElse(null);
        recorder.add(nowNs, kind, headline, sent, new Step.CableState(framesSent, inFlight), snapshots());
    }

    private Map<String, QpSnapshot> snapshots() {
        Map<String, QpSnapshot> qps = a.snapshots();
        qps.putAll(b.snapshots());
        return qps;
    }

    long nowNs() {
        return nowNs;
    }

    List<Step> steps() {
        return List.copyOf(recorder.steps);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(a.device, b.device);
    }
}
