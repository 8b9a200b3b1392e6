package org.jroce.fabric.live;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jroce.cc.PauseRequests;
import org.jroce.core.fault.Fault;
import org.jroce.core.fault.FaultInjector;
import org.jroce.core.fault.Hop;
import org.jroce.core.link.CaptureLink;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.TransitHeaders;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.Drops;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.SwitchResult;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.Switch;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.watch.QueueWatch;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.packet.PromiscuousPort;
import org.jroce.linux.packet.Sleeper;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jspecify.annotations.Nullable;

/**
 * A learning Ethernet switch. Its queues, marks and pauses are the simulator's, and its wires end in packet sockets.
 */
public final class LiveSwitch implements AutoCloseable {
    /** Its clock counts picoseconds in a long. */
    public static final Duration LONGEST_RUN = Duration.ofDays(100);

    public static final int MAX_PORTS = 32;

    private static final int RECEIVE_BATCH = 64;
    private static final int SHORTEST_FRAME_BYTES = 18;
    private static final long LONGEST_SLEEP_NS = 100 * Time.MILLISECOND_NS;

    /** A veth reports this, and jroce's NIC assumes it of an interface that reports nothing. */
    private static final double USUAL_SPEED_BPS = 1e10;

    private final long startNs = System.nanoTime();
    private final EventQueue events = new EventQueue();
    private final PacketPool pool = PacketPool.ofWholeFrames(PromiscuousPort.MAX_FRAME_BYTES);
    private final Switch fabric;
    private final List<PromiscuousPort> sockets = new ArrayList<>();
    private final List<Consumer<Frame>> handlers = new ArrayList<>();
    private final List<QueueWatch> queues = new ArrayList<>();
    private final MacTable addresses = new MacTable();
    private final TransitHeaders headers = new TransitHeaders();
    private final TransitHeaders tapHeaders = new TransitHeaders();
    private final Sleeper sleeper;
    private final @Nullable FaultInjector injector;
    private final Queue<Runnable> calls = new ConcurrentLinkedQueue<>();
    private CaptureLink.@Nullable Tap tap;
    private boolean isClosed;

    /** @throws LinuxException with {@link Errno#EPERM} if the process lacks CAP_NET_RAW */
    public LiveSwitch(LiveSettings live, List<Fault> faults) {
        this.injector = faults.isEmpty() ? null : new FaultInjector(faults, events::nowNs);
        this.fabric = new Switch("switch", live.settings().bufferBytes(), events, pool, new SplittableRandom());
        if (injector != null) {
            injector.setDscpMaps(hop -> fabric.ports().stream()
                    .filter(port -> port.name().equals(hop.in()))
                    .findFirst()
                    .orElseThrow()
                    .settings()
                    .dscpMap());
        }
        try {
            for (HostInterface each : live.interfaces()) {
                addPort(each, live.rateBps(), live.settings().ports().get(sockets.size()));
            }
            this.sleeper = PromiscuousPort.sleeperFor(sockets);
        } catch (RuntimeException e) {
            CloseHelper.quietCloseAll(sockets);
            throw e;
        }
    }

    private void addPort(HostInterface hostInterface, double rateBps, PortSettings settings) {
        PromiscuousPort socket = new PromiscuousPort(hostInterface);
        sockets.add(socket);
        Wire wire = new Wire(events, events, pool, rateBps, 0);
        // The peer counts a pause in bit times of the real link, whatever rate this port is held to.
        double speedBps = hostInterface.speedBps() > 0 ? hostInterface.speedBps() : USUAL_SPEED_BPS;
        SwitchPort port =
                fabric.addPort(hostInterface.name(), settings, wire, new PauseRequests(hostInterface.mac(), speedBps));
        wire.connectTo(packet -> {
            Frame frame = pool.unpack(packet);
            if (tap != null && !isFlooded(frame)) {
                tap.record(frame);
            }
            if (!socket.send(frame, packet.unfinishedWork())) {
                port.countDrops(port.classify(packet), DropReason.INTERFACE_REFUSED, 1);
            }
            pool.recycle(packet);
        });
        handlers.add(frame -> onFrame(frame, port, socket.unfinishedWork()));
        IntStream.range(0, TrafficClass.PRIORITIES)
                .forEach(priority -> queues.add(new QueueWatch(port.queue(priority), events)));
    }

    /** Shows the tap each frame once: as it leaves, with its marks, or as it arrives if it is for many ports. */
    public void captureTo(CaptureLink.Tap tap) {
        this.tap = tap;
    }

    private boolean isFlooded(Frame frame) {
        Ethernet ethernet = tapHeaders.locate(frame).ethernet();
        return MacTable.isGroup(ethernet.destinationBits()) && ethernet.type() != Ethernet.TYPE_MAC_CONTROL;
    }

    /** Has the thread that forwards frames run a task. Any thread may call this. A closed switch runs none. */
    public synchronized void execute(Runnable task) {
        if (!isClosed) {
            calls.add(task);
            sleeper.wake();
        }
    }

    /** Forwards frames until this long after it was opened. */
    public void runUntil(long untilNs) throws InterruptedException {
        for (long nowNs = elapsedNs(); nowNs < untilNs; nowNs = elapsedNs()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            runOnce(nowNs, untilNs);
        }
    }

    private void runOnce(long nowNs, long untilNs) {
        events.runUntil(EventQueue.toPs(nowNs));
        for (Runnable call = calls.poll(); call != null; call = calls.poll()) {
            call.run();
        }
        int frames = 0;
        for (int i = 0; i < sockets.size(); i++) {
            frames += sockets.get(i).receive(handlers.get(i), RECEIVE_BATCH);
        }
        releasePending();
        long dueNs =
                Math.min(events.nextPs() / EventQueue.PS_PER_NS, injector == null ? Time.NEVER : injector.nextDueNs());
        long idleNs = Math.min(untilNs, dueNs) - elapsedNs();
        if (frames == 0 && idleNs > 0) {
            if (tap != null) {
                tap.flush();
            }
            sleeper.await(Math.min(idleNs, LONGEST_SLEEP_NS));
        }
    }

    private void onFrame(Frame frame, SwitchPort in, long unfinishedWork) {
        if (frame.storedLength() < Math.max(SHORTEST_FRAME_BYTES, frame.wireLength())
                || frame.wireLength() > PromiscuousPort.MAX_FRAME_BYTES) {
            in.countDrops(0, DropReason.BAD_FRAME, 1);
            return;
        }
        Ethernet ethernet = headers.locate(frame).ethernet();
        if (tap != null && MacTable.isGroup(ethernet.destinationBits())) {
            tap.record(frame);
        }
        if (ethernet.type() == Ethernet.TYPE_MAC_CONTROL) {
            in.onMacControl(pool.pack(frame));
            return;
        }
        addresses.learn(ethernet.sourceBits(), in.number());
        int known = addresses.portOf(ethernet.destinationBits());
        String out = known == MacTable.UNKNOWN ? "" : fabric.ports().get(known).name();
        if (injector == null || injector.admit(frame, new Hop(in.name(), out))) {
            forward(frame, in, unfinishedWork);
        }
        releasePending();
    }

    private void releasePending() {
        if (injector != null) {
            injector.release(events.nowNs(), pending -> {
                int in = fabric.ports().stream()
                        .map(SwitchPort::name)
                        .toList()
                        .indexOf(pending.hop().in());
                if (pending.goesBack()) {
                    sockets.get(in).send(pending.frame(), 0);
                } else {
                    forward(pending.frame(), fabric.ports().get(in), 0);
                }
                return true;
            });
        }
    }

    private void forward(Frame frame, SwitchPort in, long unfinishedWork) {
        int known = addresses.portOf(headers.locate(frame).ethernet().destinationBits());
        for (int out = 0; out < sockets.size(); out++) {
            if (out != in.number() && (out == known || known == MacTable.UNKNOWN)) {
                PacketBuffer packet = pool.pack(frame);
                packet.unfinishedWork(unfinishedWork);
                fabric.forward(packet, in, fabric.ports().get(out));
            }
        }
    }

    /** All that has happened so far. */
    public SwitchResult result() {
        countOverflows();
        Drops drops = new Drops();
        queues.forEach(watch -> drops.addAll(watch.queue().meter().drops()));
        List<QueueResult> used = queues.stream()
                .filter(watch ->
                        (watch.queue().port().usedPriorities() >> watch.queue().priority() & 1) != 0)
                .map(watch -> watch.result((double) Math.max(1, events.nowNs())))
                .sorted(Comparator.comparingDouble(QueueResult::meanBytes).reversed())
                .toList();
        return new SwitchResult(
                events.nowNs() / 1e9,
                used.stream().mapToLong(QueueResult::marks).sum(),
                fabric.ports().stream().mapToLong(SwitchPort::pauseFramesSent).sum(),
                drops.total(),
                drops.byLabel(),
                plantedFaults(),
                used);
    }

    /** Priority 0 of each port, and every other priority at which anything has happened. */
    public List<QueueTotals> queueTotals() {
        countOverflows();
        return queues.stream()
                .map(QueueWatch::queue)
                .filter(queue -> ((queue.port().usedPriorities() | 1) >> queue.priority() & 1) != 0)
                .map(QueueTotals::of)
                .toList();
    }

    private void countOverflows() {
        fabric.ports()
                .forEach(port -> port.countDrops(
                        0, DropReason.RING_FULL, sockets.get(port.number()).takeOverflows()));
    }

    private Map<String, Long> plantedFaults() {
        Map<String, Long> planted = new LinkedHashMap<>();
        if (injector != null) {
            planted.putAll(injector.counters().snapshot());
            planted.values().removeIf(count -> count == 0);
        }
        return planted;
    }

    private long elapsedNs() {
        return System.nanoTime() - startNs;
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        CloseHelper.closeAll(sockets);
        sleeper.close();
    }
}
