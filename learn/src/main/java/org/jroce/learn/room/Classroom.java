package org.jroce.learn.room;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.collections.MutableLong;
import org.jroce.cc.PauseTimers;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.fault.Action;
import org.jroce.core.fault.FaultInjector;
import org.jroce.core.fault.Hop;
import org.jroce.core.link.PcapWriter;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Route;
import org.jroce.report.Cells;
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

/**
 * Hosts A and B with ports of 10 Gb/s, and a cable or switches between them. No clock runs by itself, so a breakpoint
 * stops time.
 */
public final class Classroom implements AutoCloseable {
    public static final double LINE_RATE_BPS = 1e10;

    /** The limit on steps does not count hidden steps, so this limit is needed to end a run that hides them. */
    private static final int MAX_PASSES = 20_000;

    public final Side a;
    public final Side b;

    private final RoomSetup setup;
    private final StepRecorder recorder = new StepRecorder();
    private final History history = new History();
    private final FaultInjector injector = new FaultInjector(List.of(), this::nowNs);
    private final Map<Integer, Action> studentsActions;
    private final List<PlannedAction> planned = new ArrayList<>();
    private final List<SentFrame> frames = new ArrayList<>();
    private final List<Frame> captured = new ArrayList<>();
    private final @Nullable Switches switches;

    /** In the order of their times, and of their sending where those are equal. */
    private final List<Arrival> arrivals = new ArrayList<>();

    private Consumer<Step> watcher = step -> {};
    private long nowNs;
    private int passes;

    /** Two QPs that are connected to each other. */
    public record Pair(QueuePair a, QueuePair b) {}

    /** A run has reached its limit of steps. */
    public static final class TooManySteps extends IllegalStateException {
        private static final long serialVersionUID = 1;

        TooManySteps() {
            super("it has run for too many steps");
        }
    }

    /** @param original the frame as it was sent; null for a duplicate, and after a switch */
    private record Arrival(
            long timeNs,
            SentFrame sent,
            boolean isAtSwitch,
            @Nullable SentFrame original) {}

    private record PlannedAction(Predicate<SentFrame> selects, Action action) {}

    /** @param studentsActions by the number of the frame. They replace what is planned for it */
    public Classroom(RoomSetup setup, Map<Integer, Action> studentsActions) {
        this.setup = setup;
        this.studentsActions = studentsActions;
        DeviceOptions options = setup.device
                .threading(Threading.CALLER)
                .pathMtu(setup.pathMtuBytes)
                .build();
        Wiring wiring = new Wiring(() -> nowNs, new SplittableRandom(1), UnaryOperator.identity(), recorder, null);
        Route toB = Route.roceV2(
                new MacAddress(0x0200_0000_000AL), new MacAddress(0x0200_0000_000BL), addressOf(1), addressOf(2));
        this.a = new Side(SentFrame.Origin.A, toB, setup.firstPsn, options, wiring.wrapping(setup.linkOfA));
        this.b = new Side(SentFrame.Origin.B, toB.reversed(), 5100, options, wiring.wrapping(setup.linkOfB));
        this.switches = setup.switches == null ? null : new Switches(setup.switches, new SwitchSteps());
    }

    /** From the ranges that are set aside for benchmarks. */
    private Gid addressOf(int host) {
        return setup.isIpv6 ? new Gid(0x2001_0002_0000_0000L, host) : Gid.ofIpv4(0xC612_0000 + host);
    }

    public ConnectOptions.Builder options() {
        return ConnectOptions.builder().ackTimeout(setup.ackTimeoutCode);
    }

    /** Connects two new QPs, without showing that as a step. */
    public Pair connect(Transport transport, ConnectOptions.Builder options) {
        Pair pair = new Pair(a.createQp(transport), b.createQp(transport));
        pair.a.connect(pair.b.endpoint(), options.build());
        pair.b.connect(pair.a.endpoint(), options.build());
        recorder.skip(snapshots());
        return pair;
    }

    public Pair connect(PathOptions.Builder path) {
        return connect(Transport.RC, options().path(path.build()));
    }

    public Pair connect() {
        return connect(PathOptions.builder());
    }

    /** From the start of A's memory to the start of B's. */
    public SendRequest write(int bytes) {
        return new SendRequest().write(b.memory.address(), b.memory.remoteKey()).buffer(a.memory, 0, bytes);
    }

    /** @param ahead 1 for the next frame to leave either host, 2 for the one after it, and so on */
    public void plan(int ahead, Action action) {
        int number = frames.size() + ahead;
        plan(sent -> sent.number() == number, action);
    }

    /** For the next frame that is selected, and that no earlier plan takes. */
    public void plan(Predicate<SentFrame> selects, Action action) {
        planned.add(new PlannedAction(selects, action));
    }

    /** From now on, only these steps and the applications' steps are shown. */
    public void showOnly(Predicate<Step> shows) {
        recorder.shows = shows;
    }

    /** The watcher sees every step, shown or not, as soon as it has happened. */
    public void watch(Consumer<Step> newWatcher) {
        watcher = newWatcher;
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

    /** Records a step that says how long A's last completion took from then, and how many packets went twice. */
    public void sayCostSince(long startNs) {
        long endNs = recorder.steps.stream()
                .filter(step ->
                        step.decisions().stream().anyMatch(each -> each.event() instanceof TraceEvent.Completed))
                .mapToLong(Step::timeNs)
                .max()
                .orElse(nowNs);
        long resent = frames.stream()
                .filter(sent -> sent.sentNs() >= startNs && sent.isResent())
                .count();
        say("That took " + Units.formatTime(endNs - startNs) + ", with " + Cells.count(resent, "packet")
                + " sent again.");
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
        long networkNs = Math.min(nextArrivalNs(), switches == null ? Time.NEVER : switches.nextNs());
        return Math.min(networkNs, Math.min(a.dueNs(), b.dueNs()));
    }

    private long nextArrivalNs() {
        return arrivals.isEmpty() ? Time.NEVER : arrivals.get(0).timeNs;
    }

    /** Moves the clock to the next event, and gives the engine that it is for one pass. */
    private void step() {
        if (recorder.isFull() || ++passes > MAX_PASSES) {
            throw new TooManySteps();
        }
        nowNs = Math.max(nowNs, nextNs());
        if (switches != null) {
            switches.runUntil(nowNs);
        }
        if (nextArrivalNs() <= nowNs) {
            deliver(arrivals.remove(0));
        } else if (Math.min(a.dueNs(), b.dueNs()) <= nowNs) {
            letSend(a.dueNs() <= nowNs ? a : b);
        }
        if (switches != null) {
            switches.queues()
                    .forEach(queue ->
                            history.add(History.Measure.QUEUE_BYTES, queue.name(), nowNs, (double) queue.bytes()));
            a.addRatesTo(history, nowNs);
        }
    }

    private void deliver(Arrival arrival) {
        SentFrame sent = arrival.sent;
        if (arrival.isAtSwitch) {
            requireNonNull(switches).receive(sent);
            return;
        }
        Side to = sent.isFromA() ? b : a;
        to.link.arriving = Frame.of(sent.frame().toBytes());
        to.device.progress();
        record(Step.Cause.ARRIVAL, to.name + " receives " + sent.line(), sent);
    }

    private void letSend(Side from) {
        // The first pass has no room to send, so that a timeout and the packet that it resends are separate steps.
        boolean wasPaused = switches != null && from.isPaused();
        from.device.progress();
        if (wasPaused && !from.isPaused()) {
            recorder.add(Decision.inMethod(
                    "The time that the last pause frame named has passed, so the pause ends by itself.",
                    PauseTimers.class.getName(),
                    "pausedPriorities"));
        }
        recordTimer(from);
        long resendsBefore = from.resends();
        from.link.sent = null;
        from.link.hasRoom = true;
        from.device.progress();
        from.link.hasRoom = false;
        Frame frame = from.link.sent;
        if (frame != null) {
            from.wireFreeNs = nowNs + Math.round(frame.lineBytes() * 8e9 / LINE_RATE_BPS);
            boolean isResent = from.isRepeat(frame) || from.resends() > resendsBefore;
            transmit(new SentFrame(frames.size() + 1, nowNs, from.name, frame, isResent), from.wireFreeNs);
        } else {
            recordTimer(from);
        }
    }

    private void recordTimer(Side side) {
        if (recorder.hasDecisions()) {
            record(Step.Cause.TIMER, side.name + "'s timer runs out", null);
        }
    }

    private void transmit(SentFrame built, long lastBitNs) {
        SentFrame sent = built.with(studentsActions.getOrDefault(built.number(), takePlanned(built)));
        frames.add(sent);
        long arrivalNs = lastBitNs + cableDelayNs();
        boolean isForSwitch = switches != null && sent.from() != SentFrame.Origin.S;
        Frame onCable = Frame.of(sent.frame().toBytes());
        // The amount is a delay in nanoseconds, or the bit to flip.
        if (injector.apply(sent.action(), sent.action() == Action.DELAY ? SentFrame.DELAY_NS : 1, onCable, Hop.SENT)) {
            expect(new Arrival(arrivalNs, sent.arrivingAs(onCable), isForSwitch, sent));
        }
        injector.release(Time.NEVER, later -> {
            // A duplicate is not offered to the student, because its original may already have arrived.
            SentFrame original = sent.action() == Action.DELAY ? sent : null;
            expect(new Arrival(
                    arrivalNs + later.dueNs() - nowNs, sent.arrivingAs(later.frame()), isForSwitch, original));
            return true;
        });
        captured.add(onCable);
        record(Step.Cause.DEPARTURE, sent.departure(), sent);
    }

    private long cableDelayNs() {
        return switches == null ? setup.delayNs : setup.delayNs / 2;
    }

    private Action takePlanned(SentFrame sent) {
        Optional<PlannedAction> plan =
                planned.stream().filter(each -> each.selects.test(sent)).findFirst();
        plan.ifPresent(planned::remove);
        return plan.map(PlannedAction::action).orElse(Action.NONE);
    }

    private void expect(Arrival arrival) {
        arrivals.add(arrival);
        arrivals.sort(Comparator.comparingLong(Arrival::timeNs));
    }

    private void record(Step.Cause kind, String headline, @Nullable SentFrame sent) {
        SentFrame inFlight = kind == Step.Cause.DEPARTURE
                ? sent
                : arrivals.stream()
                        .flatMap(arrival -> Stream.ofNullable(arrival.original))
                        .max(Comparator.comparingInt(SentFrame::number))
                        .orElse(null);
        List<Step.QueueState> queues = switches == null ? List.of() : switches.queues();
        watcher.accept(recorder.add(nowNs, kind, headline, sent, inFlight, snapshots(), queues));
    }

    private Map<String, QpSnapshot> snapshots() {
        Map<String, QpSnapshot> qps = a.snapshots();
        qps.putAll(b.snapshots());
        return qps;
    }

    public long nowNs() {
        return nowNs;
    }

    /** Those that are shown. Any thread may ask. */
    public List<Step> steps() {
        return List.copyOf(recorder.steps);
    }

    /** All that were sent, shown or not. */
    public List<SentFrame> frames() {
        return List.copyOf(frames);
    }

    /** Writes every frame at the time when it left, lost ones too, with any mark that it got on the way. */
    public void writeCapture(Path file) {
        MutableLong timeNs = new MutableLong();
        try (PcapWriter writer = new PcapWriter(file, timeNs::get)) {
            for (SentFrame sent : frames) {
                timeNs.set(sent.sentNs());
                writer.record(captured.get(sent.number() - 1));
            }
        }
    }

    /** It is empty without a switch. */
    public History history() {
        return history;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(a.device, b.device);
    }

    private final class SwitchSteps implements Switches.Observer {
        @Override
        public void onDecision(String headline, SentFrame sent, Decision decision) {
            if (sent.bySwitch() == Action.MARK) {
                captured.set(sent.number() - 1, sent.frame());
            }
            recorder.add(decision);
            record(Step.Cause.SWITCH, headline, sent);
        }

        @Override
        public void onForwarded(SentFrame sent) {
            expect(new Arrival(nowNs + cableDelayNs(), sent, false, null));
        }

        @Override
        public void onPause(Frame frame, Decision decision) {
            recorder.add(decision);
            transmit(new SentFrame(frames.size() + 1, nowNs, SentFrame.Origin.S, frame, false), nowNs);
        }
    }
}
