package org.jroce.learn.room;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jroce.cc.PauseRequests;
import org.jroce.core.address.MacAddress;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.network.Router;
import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.switching.EgressQueue;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.QueueSettings;
import org.jroce.fabric.switching.Switch;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.switching.Threshold;
import org.jroce.transport.schedule.Arbiter;
import org.jspecify.annotations.Nullable;

/**
 * The simulator's switch between A and B, or two of them with several paths in between. A switch has no trace events,
 * so this watches its queues to learn what it did.
 */
final class Switches {
    private static final long BUFFER_BYTES = 1_000_000;
    private static final long LOSSY_QUEUE_BYTES = 200_000;
    private static final String INGRESS_ACCOUNT = Switch.class.getPackageName() + ".IngressAccount";
    private static final MacAddress MAC = new MacAddress(0x0200_0000_0005L);

    private final SwitchSetup setup;
    private final Observer observer;
    private final EventQueue events = new EventQueue();
    private final PacketPool pool = PacketPool.ofWholeFrames(Frame.ROOM_BYTES);
    private final SwitchPort portOfA;
    private final SwitchPort portOfB;
    private final List<SwitchPort> towardsA = new ArrayList<>();
    private final List<SwitchPort> towardsB = new ArrayList<>();
    private final IdentityHashMap<PacketBuffer, SentFrame> inside = new IdentityHashMap<>();

    /** The packets in the queues towards B, in the order in which they came. */
    private final List<QueuedPacket> waiting = new ArrayList<>();

    /** Hears what the switches do. */
    interface Observer {
        void onDecision(String headline, SentFrame sent, Decision decision);

        /** The frame's last bit has left for its host. */
        void onForwarded(SentFrame sent);

        void onPause(Frame frame, Decision decision);
    }

    /** @param leavesAtBytes what its queue will have sent in all once it has left */
    private record QueuedPacket(PacketBuffer packet, EgressQueue queue, long leavesAtBytes, boolean cameMarked) {}

    Switches(SwitchSetup setup, Observer observer) {
        this.setup = setup;
        this.observer = observer;
        Switch first = newSwitch();
        portOfA = addPort(first, "A", Classroom.LINE_RATE_BPS, 0, null);
        portOfA.wire().connectTo(this::leave);
        towardsA.add(portOfA);
        if (setup.paths() == 1) {
            portOfB = addPort(first, "B", setup.pathRateBps(), 0, setup.ecn());
            towardsB.add(portOfB);
        } else {
            portOfB = addPort(newSwitch(), "B", Classroom.LINE_RATE_BPS, 0, null);
            towardsA.clear();
            IntStream.range(0, setup.paths()).forEach(this::addPath);
        }
        portOfB.wire().connectTo(this::leave);
    }

    private Switch newSwitch() {
        return new Switch("S", BUFFER_BYTES, events, pool, new SplittableRandom(1));
    }

    private void addPath(int index) {
        String name = "path " + (index + 1);
        long delayNs = index * setup.skewNs();
        SwitchPort near = addPort(portOfA.owner(), name, setup.pathRateBps(), delayNs, setup.ecn());
        SwitchPort far = addPort(portOfB.owner(), name, setup.pathRateBps(), delayNs, null);
        near.wire().connectTo(packet -> far.owner().forward(packet, far, portOfB));
        far.wire().connectTo(packet -> near.owner().forward(packet, near, portOfA));
        towardsB.add(near);
        towardsA.add(far);
    }

    private SwitchPort addPort(Switch owner, String name, double rateBps, long delayNs, @Nullable Ecn ecn) {
        List<QueueSettings> queues = IntStream.range(0, TrafficClass.PRIORITIES)
                .mapToObj(priority -> new QueueSettings(
                        priority == SwitchSetup.LOSSLESS_PRIORITY ? setup.pfc() : null,
                        Threshold.fixed(LOSSY_QUEUE_BYTES),
                        false,
                        ecn,
                        priority < TrafficClass.FIRST_STRICT_PRIORITY ? 1 : Arbiter.STRICT))
                .toList();
        return owner.addPort(
                name,
                new PortSettings(queues, false, DscpMap.DEFAULT.priorities(), false, false, null),
                new Wire(events, events, pool, rateBps, delayNs),
                new PauseRequests(MAC, rateBps));
    }

    long nextNs() {
        return events.nextPs() == Time.NEVER ? Time.NEVER : (events.nextPs() + 999) / EventQueue.PS_PER_NS;
    }

    void runUntil(long nowNs) {
        while (events.nextPs() <= EventQueue.toPs(nowNs)) {
            events.runUntil(events.nextPs());
            findDepartures();
        }
        events.runUntil(EventQueue.toPs(nowNs));
    }

    void receive(SentFrame arrived) {
        PacketBuffer packet = pool.pack(arrived.frame());
        SwitchPort in = arrived.isFromA() ? portOfA : portOfB;
        if (packet.isMacControl()) {
            in.onMacControl(packet);
            return;
        }
        packet.survivesHop();
        int way = Router.choose(packet.fiveTupleHash(), 0, setup.paths());
        SentFrame sent = arrived.switched(setup.paths() == 1 ? 0 : way + 1, Action.NONE);
        inside.put(packet, sent);
        if (arrived.isFromA()) {
            enqueue(packet, sent, towardsB.get(way));
        } else {
            in.owner().forward(packet, in, towardsA.get(way));
        }
    }

    private void enqueue(PacketBuffer packet, SentFrame sent, SwitchPort out) {
        EgressQueue queue = out.queue(portOfA.classify(packet));
        long takenBytes = queue.meter().sentBytes() + queue.bytes();
        QueuedPacket entry =
                new QueuedPacket(packet, queue, takenBytes + packet.wireBytes(), packet.ecn() == TrafficClass.CE);
        out.owner().forward(packet, portOfA, out);
        if (queue.meter().sentBytes() + queue.bytes() == takenBytes) {
            DropReason reason = queue.settings().pfc() == null ? DropReason.QUEUE_FULL : DropReason.HEADROOM_FULL;
            observer.onDecision(
                    "S drops " + sent.line(),
                    sent.switched(sent.path(), Action.DROP),
                    Decision.inMethod(
                            "There is no room, because " + reason.meaning() + ".", Switch.class.getName(), "forward"));
            return;
        }
        waiting.add(entry);
        findDepartures();
        if (sent.path() > 0) {
            String why = "Its addresses and its UDP source port "
                    + requireNonNull(sent.packet()).udp().sourcePort() + " hash to " + out.name() + ".";
            observer.onDecision(
                    "S chooses " + out.name() + " for " + sent.line(),
                    sent,
                    Decision.inMethod(why, Router.class.getName(), "choose"));
        }
    }

    private void findDepartures() {
        List<QueuedPacket> left = waiting.stream()
                .filter(entry -> entry.queue.meter().sentBytes() >= entry.leavesAtBytes)
                .toList();
        waiting.removeAll(left);
        for (QueuedPacket entry : left) {
            if (entry.packet.ecn() == TrafficClass.CE && !entry.cameMarked) {
                SentFrame unmarked = requireNonNull(inside.get(entry.packet));
                SentFrame marked = unmarked.switched(unmarked.path(), Action.MARK);
                inside.put(entry.packet, marked);
                String why = "It leaves " + Units.formatBytes(entry.queue.bytes())
                        + " behind it in the queue, which is past the threshold of "
                        + Units.formatBytes(requireNonNull(setup.ecn()).kminBytes()) + ".";
                observer.onDecision(
                        "S marks " + marked.line(),
                        marked.arrivingAs(bytesOf(entry.packet)),
                        Decision.inMethod(why, EgressQueue.class.getName(), "markIfCongested"));
            }
        }
    }

    private void leave(PacketBuffer packet) {
        Frame frame = bytesOf(packet);
        PauseFrame pause = new PauseFrame();
        if (pause.parse(frame)) {
            observer.onPause(frame, explain(pause));
        } else {
            observer.onForwarded(requireNonNull(inside.remove(packet)).arrivingAs(frame));
        }
    }

    private Decision explain(PauseFrame pause) {
        QueueSettings.Pfc pfc = requireNonNull(setup.pfc());
        String xoff = "XOFF, which is " + Units.formatBytes(pfc.xoff().staticBytes());
        return pause.quanta(SwitchSetup.LOSSLESS_PRIORITY) > 0
                ? Decision.inMethod(
                        "A's frames in the buffer have passed " + xoff + ". What is still on its way must fit the "
                                + Units.formatBytes(pfc.headroomBytes()) + " of headroom.",
                        INGRESS_ACCOUNT,
                        "admit")
                : Decision.inMethod(
                        "The headroom is empty, and A's frames in the buffer are "
                                + Units.formatBytes(pfc.xonGapBytes()) + " or more below " + xoff + ".",
                        INGRESS_ACCOUNT,
                        "release");
    }

    private Frame bytesOf(PacketBuffer packet) {
        return Frame.of(pool.unpack(packet).toBytes());
    }

    List<Step.QueueState> queues() {
        return towardsB.stream().map(this::stateOf).toList();
    }

    private Step.QueueState stateOf(SwitchPort port) {
        List<SentFrame> frames = waiting.stream()
                .filter(entry -> entry.queue.port().equals(port))
                .map(entry -> requireNonNull(inside.get(entry.packet)))
                .toList();
        long bytes =
                frames.stream().mapToLong(sent -> sent.frame().wireLength()).sum();
        return new Step.QueueState(setup.paths() == 1 ? "to B" : port.name(), bytes, frames);
    }
}
