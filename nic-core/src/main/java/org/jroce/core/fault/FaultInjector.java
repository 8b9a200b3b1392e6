package org.jroce.core.fault;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.agrona.collections.MutableLong;
import org.agrona.concurrent.NanoClock;
import org.jroce.core.fault.PsnTracker.PsnPosition;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;

/**
 * Applies faults to the frames that pass one point in the network, and keeps the frames that must go later. Only
 * {@link #setFaults} may be called from a second thread. It allocates only to keep a frame or to track PSNs.
 */
public final class FaultInjector {
    /** A reordered packet goes after this time, even if too few packets have overtaken it. */
    private static final long REORDER_TIMEOUT_NS = 10 * Time.MILLISECOND_NS;

    /** While this many frames are waiting, packets pass unharmed. */
    private static final int MAX_PENDING = 1 << 14;

    private static final int CNP_DSCP = 48;

    private final NanoClock clock;
    private final PsnTracker psns = new PsnTracker();
    private final Packet packet = new Packet();
    private final NavigableSet<PendingFrame> pending =
            new TreeSet<>(Comparator.comparingLong(PendingFrame::dueNs).thenComparingLong(PendingFrame::serial));
    private final List<Reordered> reordered = new ArrayList<>();
    private final Counters counters = new Counters();
    private volatile ActiveFault[] faults = {};
    private volatile boolean tracksPsns;
    private Function<Hop, DscpMap> dscpMaps = hop -> DscpMap.DEFAULT;
    private long serial;

    /**
     * A frame that a fault delayed or made.
     *
     * @param hop the hop of the packet that the fault was applied to
     * @param goesBack whether the frame is for that packet's sender
     */
    public record PendingFrame(long dueNs, long serial, Frame frame, Hop hop, boolean goesBack) {}

    private record Reordered(PendingFrame frame, int qpn, MutableLong overtakersLeft) {}

    private record ActiveFault(Fault fault, FaultTrigger trigger, MutableLong timesApplied) {}

    public FaultInjector(List<Fault> faults, NanoClock clock) {
        this.clock = clock;
        setFaults(faults);
    }

    /** Replaces the faults. Waiting frames still go when due. PSNs are tracked only while a fault needs them. */
    public void setFaults(List<Fault> faults) {
        this.tracksPsns = faults.stream().anyMatch(fault -> fault.needsPsnTracker);
        this.faults = faults.stream()
                .map(fault -> new ActiveFault(fault, fault.newTrigger(), new MutableLong()))
                .toArray(ActiveFault[]::new);
    }

    /** A planted pause is for the priority that the map of the packet's hop gives it. */
    public void setDscpMaps(Function<Hop, DscpMap> mapsByHop) {
        this.dscpMaps = mapsByHop;
    }

    /**
     * Applies the faults in order, until one of them stops the frame.
     *
     * @return whether the frame, which may have been changed, goes on now
     */
    public boolean admit(Frame frame, Hop hop) {
        ActiveFault[] current = faults;
        if (current.length == 0 || !parseRoce(frame)) {
            return true;
        }
        PsnPosition position = tracksPsns ? psns.track(packet, hop) : PsnTracker.UNTRACKED;
        for (ActiveFault active : current) {
            Fault fault = active.fault;
            if (active.timesApplied.get() < fault.count
                    && fault.selects(packet, hop, position)
                    && active.trigger.fires()
                    && tryAction(fault.action, fault.amount, frame, hop)) {
                active.timesApplied.increment();
                if (fault.action.stopsPacket()) {
                    return false;
                }
            }
        }
        if (!reordered.isEmpty()) {
            reordered.removeIf(waiting -> overtake(waiting, hop));
        }
        return true;
    }

    /** Like {@link #admit}, but applies one action to a frame that the caller has chosen, even a pause frame. */
    public boolean apply(Action action, long amount, Frame frame, Hop hop) {
        boolean applied = (parseRoce(frame) || !action.needsRocePacket()) && tryAction(action, amount, frame, hop);
        return !(applied && action.stopsPacket());
    }

    private boolean parseRoce(Frame frame) {
        return packet.parse(frame) == Packet.Shape.ROCE && packet.isWhole();
    }

    /** Returns false if the action is not possible for this frame. */
    private boolean tryAction(Action action, long amount, Frame frame, Hop hop) {
        if (pending.size() >= MAX_PENDING) {
            return false;
        }
        switch (action) {
            case NONE, DROP -> {}
            case DUPLICATE, DELAY -> hold(Frame.of(frame.toBytes()), hop, false, amount);
            case REORDER ->
                reordered.add(new Reordered(
                        hold(Frame.of(frame.toBytes()), hop, false, REORDER_TIMEOUT_NS),
                        packet.bth().destinationQp(),
                        new MutableLong(amount)));
            case CORRUPT -> {
                int index = packet.payloadOffset() + (int) (amount >> 3);
                frame.bytes().putByte(index, (byte) (frame.bytes().getByte(index) ^ (1 << (amount & 7))));
            }
            case MARK -> {
                packet.markCongestion();
                if (!packet.isCongestionMarked()) {
                    return false;
                }
            }
            case CNP -> {
                int qpn = psns.senderQpn(packet);
                if (qpn == PsnTracker.UNKNOWN) {
                    return false;
                }
                hold(cnpTo(qpn), hop, true, 0);
            }
            case PAUSE -> hold(pause((int) amount, hop), hop, true, 0);
        }
        if (action.counter != null) {
            counters.add(action.counter, 1);
        }
        return true;
    }

    /** Counts the current packet as overtaking a reordered one. Returns whether that one has left the queue. */
    private boolean overtake(Reordered waiting, Hop hop) {
        PendingFrame old = waiting.frame;
        if (old.hop.equals(hop)
                && waiting.qpn == packet.bth().destinationQp()
                && waiting.overtakersLeft.decrementAndGet() == 0
                && pending.remove(old)) {
            hold(old.frame, hop, false, 0);
        }
        return !pending.contains(old);
    }

    private PendingFrame hold(Frame frame, Hop hop, boolean goesBack, long delayNs) {
        PendingFrame added = new PendingFrame(clock.nanoTime() + delayNs, serial++, frame, hop, goesBack);
        pending.add(added);
        return added;
    }

    private Frame cnpTo(int qpn) {
        Frame frame = Frame.of(new byte[Frame.MAX_OVERHEAD_BYTES]);
        Envelope back = new Envelope(packet.routeBack(), TrafficClass.of(CNP_DSCP, TrafficClass.ECT_0), 0);
        new Packet().layOut(frame, back, Opcode.CNP, qpn, 0, 0).seal(0, new Icrc());
        return frame;
    }

    private Frame pause(int quanta, Hop hop) {
        Ethernet ethernet = packet.ethernet();
        Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
        PauseFrame pause = new PauseFrame();
        pause.layOut(frame, ethernet.destination());
        pause.quanta(
                ethernet.isTagged()
                        ? ethernet.vlanPriority()
                        : dscpMaps.apply(hop).priorityOf(TrafficClass.dscp(packet.trafficClass())),
                quanta);
        return frame;
    }

    /** Offers each frame that is due, in order, and forgets those for which the taker returns true. */
    public int release(long nowNs, Predicate<PendingFrame> taker) {
        int taken = 0;
        for (PendingFrame next = pending.isEmpty() ? null : pending.first();
                next != null && next.dueNs <= nowNs;
                next = pending.higher(next)) {
            if (taker.test(next)) {
                pending.remove(next);
                taken++;
            }
        }
        return taken;
    }

    public long nextDueNs() {
        return pending.isEmpty() ? Time.NEVER : pending.first().dueNs;
    }

    /** How often each action has been applied. */
    public Counters counters() {
        return counters;
    }
}
