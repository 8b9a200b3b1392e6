package org.jroce.core.fault;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.agrona.collections.MutableLong;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;

/** Applies faults to the frames that pass one NIC or switch, and keeps those that are to go later. */
public final class FaultInjector {
    /** How long a packet waits to be overtaken, if too few come after it. */
    private static final long REORDER_PATIENCE_NS = 10 * Time.MILLISECOND_NS;

    /** Past this, packets pass unharmed. */
    private static final int MAX_HELD = 1 << 14;

    private static final int CNP_DSCP = 48;

    private final List<Rule> rules;
    private final Streams streams = new Streams();
    private final Packet packet = new Packet();
    private final NavigableSet<Held> held =
            new TreeSet<>(Comparator.comparingLong(Held::dueNs).thenComparingLong(Held::serial));
    private final List<Overtaken> overtaken = new ArrayList<>();
    private final Map<Counter, Long> planted = new EnumMap<>(Counter.class);
    private long serial;

    /**
     * A frame that a fault delayed or made.
     *
     * @param hop that of the packet that the fault was applied to
     * @param goesBack whether it is for that packet's sender
     */
    public record Held(long dueNs, long serial, Frame frame, Hop hop, boolean goesBack) {}

    private record Overtaken(Held held, int qpn, MutableLong overtakersLeft) {}

    private static final class Rule {
        final Fault fault;
        final SplittableRandom dice;
        long selected;
        long applied;

        Rule(Fault fault) {
            this.fault = fault;
            this.dice = new SplittableRandom(fault.seed);
        }

        boolean strikes() {
            return ++selected % fault.every == 0 && applied < fault.count && dice.nextDouble() < fault.probability;
        }
    }

    public FaultInjector(List<Fault> faults) {
        this.rules = faults.stream().map(Rule::new).toList();
    }

    /**
     * Returns whether the frame, which may have been changed, goes on now. The faults apply in order, until one stops
     * it.
     */
    public boolean admit(Frame frame, Hop hop, long nowNs) {
        if (packet.parse(frame) != Packet.Shape.ROCE || !packet.isWhole()) {
            return true;
        }
        Streams.Place place = streams.place(packet, hop);
        for (Rule rule : rules) {
            if (rule.fault.selects(packet, hop, place) && rule.strikes() && apply(rule.fault, hop, nowNs)) {
                rule.applied++;
                planted.merge(rule.fault.action.counter, 1L, Long::sum);
                if (List.of(Action.DROP, Action.DELAY, Action.REORDER).contains(rule.fault.action)) {
                    return false;
                }
            }
        }
        overtaken.removeIf(waiting -> overtake(waiting, hop, nowNs));
        return true;
    }

    /** Returns false if it cannot be applied to this packet. */
    private boolean apply(Fault fault, Hop hop, long nowNs) {
        if (held.size() >= MAX_HELD) {
            return false;
        }
        switch (fault.action) {
            case DROP -> {}
            case DUPLICATE -> hold(copy(), hop, false, nowNs);
            case DELAY -> hold(copy(), hop, false, nowNs + fault.amount);
            case REORDER ->
                overtaken.add(new Overtaken(
                        hold(copy(), hop, false, nowNs + REORDER_PATIENCE_NS),
                        packet.bth().destinationQp(),
                        new MutableLong(fault.amount)));
            case CORRUPT -> {
                // Without a payload, this is the first byte of the ICRC.
                UnsafeBuffer bytes = packet.frame().bytes();
                bytes.putByte(packet.payloadOffset(), (byte) (bytes.getByte(packet.payloadOffset()) ^ 1));
            }
            case MARK -> {
                packet.markCongestion();
                return packet.isCongestionMarked();
            }
            case CNP -> {
                int qpn = streams.senderQpn(packet);
                if (qpn == Streams.UNKNOWN) {
                    return false;
                }
                hold(cnpTo(qpn), hop, true, nowNs);
            }
            case PAUSE -> hold(pause((int) fault.amount), hop, true, nowNs);
        }
        return true;
    }

    /** Returns whether it waits no longer. */
    private boolean overtake(Overtaken waiting, Hop hop, long nowNs) {
        Held old = waiting.held;
        if (old.hop.equals(hop)
                && waiting.qpn == packet.bth().destinationQp()
                && waiting.overtakersLeft.decrementAndGet() == 0
                && held.remove(old)) {
            hold(old.frame, hop, false, nowNs);
        }
        return !held.contains(old);
    }

    private Held hold(Frame frame, Hop hop, boolean goesBack, long dueNs) {
        Held added = new Held(dueNs, serial++, frame, hop, goesBack);
        held.add(added);
        return added;
    }

    private Frame copy() {
        return Frame.of(packet.frame().toBytes());
    }

    private Frame cnpTo(int qpn) {
        Frame frame = Frame.of(new byte[Frame.MAX_OVERHEAD_BYTES]);
        Envelope back = new Envelope(packet.routeBack(), TrafficClass.of(CNP_DSCP, TrafficClass.ECT_0), 0);
        new Packet().layOut(frame, back, Opcode.CNP, qpn, 0, 0).seal(0, new Icrc());
        return frame;
    }

    private Frame pause(int quanta) {
        Ethernet ethernet = packet.ethernet();
        Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
        PauseFrame pause = new PauseFrame();
        pause.layOut(frame, ethernet.destination());
        pause.quanta(
                ethernet.isTagged() ? ethernet.vlanPriority() : TrafficClass.priority(packet.trafficClass()), quanta);
        return frame;
    }

    /** Offers each frame that is due, in order, and forgets those for which the taker returns true. */
    public int release(long nowNs, Predicate<Held> taker) {
        int taken = 0;
        for (Held next = held.isEmpty() ? null : held.first();
                next != null && next.dueNs <= nowNs;
                next = held.higher(next)) {
            if (taker.test(next)) {
                held.remove(next);
                taken++;
            }
        }
        return taken;
    }

    public long nextDueNs() {
        return held.isEmpty() ? Time.NEVER : held.first().dueNs;
    }

    /** How many of each it has planted. */
    public Map<Counter, Long> planted() {
        return planted;
    }
}
