package org.jroce.fabric.host;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.random.RandomGenerator;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TransitHeaders;
import org.jroce.fabric.cable.Drops;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.topology.FlowKey;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.engine.EngineMode;
import org.jroce.transport.engine.PfcSettings;
import org.jroce.transport.engine.QpnRange;
import org.jroce.transport.qp.NicSettings;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.Cq;
import org.jroce.verbs.internal.core.Pd;

/**
 * Runs an engine whenever a frame or a work request has come, its wire is free again, or one of its timers is due. A
 * host with links to several planes has one of these for each, on one clock.
 */
public final class Host extends Event {
    /** From 198.18.0.0/15, which is set aside for tests. */
    private static final int FIRST_ADDRESS = 0xC612_0001;

    private static final long FIRST_MAC = 0x0200_0000_0001L;
    private static final QpnRange QPNS = new QpnRange(1 << 16, 1 << 20);

    /** Completions are taken after each pass, in which few QPs have any. */
    private static final int MAX_COMPLETIONS = 1 << 14;

    private static final int POST_BYTES = PostRecord.HEADER_LENGTH + PostRecord.ENTRY_LENGTH;

    final Engine engine;
    final Pd pd;
    final Cq cq;
    final UnsafeBuffer post = new UnsafeBuffer(new byte[POST_BYTES]);
    private final Int2ObjectHashMap<PairEnd> ends = new Int2ObjectHashMap<>();
    private final PacketPool pool;

    private final int number;
    private final String name;
    private final HostSettings settings;
    private final EventQueue events;
    private final Wire wire;
    private final ReceiveBuffer buffer;
    private final CableLink link;
    private final MessageHandler completionHandler = this::onCompletion;
    private boolean posted;
    private int unopenedEnds;

    /** How many work requests its open QPs can hold, and how many completions its queue can. */
    private int requests;

    private int completions;

    /** Asking the ring after each pass would take much longer. */
    private int waitingCompletions;

    public Host(
            int number,
            String name,
            HostSettings settings,
            Wire wire,
            long delayNs,
            EventQueue events,
            PacketPool pool,
            RandomGenerator random) {
        this.number = number;
        this.name = name;
        this.settings = settings;
        this.events = events;
        this.wire = wire;
        this.pool = pool;
        int longestFrameBytes = Math.max(Frame.MAX_BYTES, settings.pathMtuBytes() + Frame.MAX_OVERHEAD_BYTES);
        long headroomBytes =
                Wire.headroomBytes(wire.rateBps(), delayNs, longestFrameBytes + settings.longestJethBytes());
        this.buffer = new ReceiveBuffer(events, pool, settings, headroomBytes, this::deliver);
        this.link = new CableLink(pool, wire, buffer);
        // A paced packet may find the wire taken by another, and the pacer makes up for that much.
        long frameNs = (long) Math.ceil(8e9 * (settings.pathMtuBytes() + Frame.MAX_OVERHEAD_BYTES) / wire.rateBps());
        this.engine = new Engine(
                new NicSettings(
                        settings.congestion(),
                        settings.extension(),
                        wire.rateBps(),
                        settings.baseRttNs(),
                        false,
                        frameNs,
                        settings.windowPackets(),
                        1,
                        settings.dscpMap(),
                        settings.weightsByPriority()),
                new PfcSettings(settings.pfcPriorities(), mac(), settings.stormNs()),
                EngineMode.SIMULATED,
                link,
                QPNS,
                events::nowNs,
                random,
                null);
        Context context = new Context(engine, settings.pathMtuBytes(), List::of, group -> () -> {});
        this.pd = new Pd(context);
        this.cq = new Cq(context, CompletionRing.allocate(completions));
        cq.ring.setListener(qpn -> waitingCompletions++);
        cq.setOwner((type, message) -> {
            throw new IllegalStateException("a simulated host's completion queue overran");
        });
    }

    /** Any value for an address that is no host's. */
    public static int numberOf(int ipv4Address) {
        return ipv4Address - FIRST_ADDRESS;
    }

    /** Takes a frame from the cable. The port itself heeds a pause frame, even if the host has stalled. */
    public void receive(PacketBuffer packet) {
        if (packet.isMacControl()) {
            deliver(packet);
        } else if (buffer.hold(packet)) {
            fire();
        }
    }

    /** While it is stalled it takes no frames, and so its NIC pauses the switch. */
    public void setStalled(boolean stalled) {
        buffer.setStalled(stalled);
        fire();
    }

    private void deliver(PacketBuffer packet) {
        PairEnd end = unopenedEnds == 0 || packet.isMacControl() ? null : ends.get(pool.destinationQpOf(packet));
        if (end != null) {
            end.open();
        }
        link.offer(packet);
        fire();
    }

    /** Returns the number that its QP will have. */
    int add(PairEnd end) {
        int qpn;
        do {
            qpn = engine.nextFreeQpn();
        } while (ends.containsKey(qpn));
        ends.put(qpn, end);
        unopenedEnds++;
        return qpn;
    }

    void onOpened(int itsRequests) {
        unopenedEnds--;
        requests += itsRequests;
    }

    void remove(int qpn, boolean wasOpened, int itsRequests) {
        ends.remove(qpn);
        unopenedEnds -= wasOpened ? 0 : 1;
        requests -= wasOpened ? itsRequests : 0;
    }

    /** Hands the engine the record in {@link #post}. */
    void post() {
        events.catchUp();
        engine.post(PostRecord.TYPE_QP, post, 0, POST_BYTES);
        posted = true;
        events.schedule(this, events.nowPs());
    }

    /** For its applications. */
    public EventQueue clock() {
        events.catchUp();
        return events;
    }

    @Override
    protected void fire() {
        posted = false;
        if (completions < Math.min(requests, MAX_COMPLETIONS)) {
            completions = BitUtil.findNextPositivePowerOfTwo(Math.min(requests, MAX_COMPLETIONS));
            cq.ring.moveTo(CompletionRing.allocate(completions), completions);
        }
        engine.doWork();
        while (waitingCompletions > 0) {
            cq.ring.ring().read(completionHandler);
        }
        if (!posted) {
            // All that a deadline can lead to is a frame, so it may as well wait for the wire.
            long duePs = Math.max(EventQueue.toPs(engine.nextDeadlineNs()), wire.freePs());
            events.schedule(this, Math.max(duePs, events.nowPs() + 1));
        }
    }

    private void onCompletion(int type, DirectBuffer record, int index, int length) {
        waitingCompletions--;
        PairEnd end = ends.get(record.getInt(index + CompletionRing.QPN));
        if (end != null) {
            end.onCompletion(
                    requireNonNull(Verb.of(record.getByte(index + CompletionRing.VERB))),
                    record.getLong(index + CompletionRing.ID),
                    record.getByte(index + CompletionRing.STATUS) == Status.SUCCESS.code());
        }
    }

    Route routeTo(Host other) {
        return Route.roceV2(mac(), other.mac(), gid(), other.gid());
    }

    FlowKey keyOfFlowTo(Host other, int udpSourcePort) {
        return new FlowKey(
                number,
                other.number,
                TransitHeaders.fiveTupleHashOfRoce(
                        FIRST_ADDRESS + number, FIRST_ADDRESS + other.number, udpSourcePort));
    }

    private MacAddress mac() {
        return new MacAddress(FIRST_MAC + number);
    }

    private Gid gid() {
        return Gid.ofIpv4(FIRST_ADDRESS + number);
    }

    public long count(Counter counter) {
        return engine.probe().counters().get(counter);
    }

    public long pausedNs(int priority) {
        return engine.pausedNs(priority);
    }

    public long pauseFramesSent() {
        return link.pauseFramesSent();
    }

    public long firstPauseNs() {
        return link.firstPauseNs();
    }

    public Drops drops() {
        return buffer.drops();
    }

    public HostSettings settings() {
        return settings;
    }

    public Wire wire() {
        return wire;
    }

    public String name() {
        return name;
    }
}
