package org.jroce.learn.room;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.cm.Mad;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Time;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;
import org.jroce.report.Field;
import org.jroce.report.Fields;
import org.jroce.report.LadderArrow;
import org.jroce.report.PacketLine;
import org.jspecify.annotations.Nullable;

/**
 * A frame as its sender built it, and what happens to it on the way.
 *
 * @param number from 1, over all senders
 * @param action what the cable does to it
 * @param path from 1; 0 until a switch has chosen among several
 * @param bySwitch whether a switch has marked or dropped it
 */
public record SentFrame(
        int number, long sentNs, Origin from, Frame frame, boolean isResent, Action action, int path, Action bySwitch) {
    /** How much later a delayed frame arrives. Three full packets overtake it. */
    public static final long DELAY_NS = 3 * Time.MICROSECOND_NS;

    /** Who sent a frame. S is the switch, which sends only pause frames, and only to A. */
    public enum Origin {
        A,
        B,
        S
    }

    SentFrame(int number, long sentNs, Origin from, Frame frame, boolean isResent) {
        this(number, sentNs, from, frame, isResent, Action.NONE, 0, Action.NONE);
    }

    public boolean isFromA() {
        return from == Origin.A;
    }

    /** Null for a pause frame. */
    public @Nullable Packet packet() {
        Packet packet = new Packet();
        return packet.parse(frame) == Packet.Shape.ROCE ? packet : null;
    }

    /** Such as {@code WRITE_FIRST 100 1024B length=2500}. */
    public String line() {
        Packet packet = packet();
        if (packet == null) {
            return pause().toString();
        } else if (ExtensionOffer.isOffer(packet)) {
            return PacketLine.ofOffer(packet).toString();
        }
        Mad mad = packet.bth().destinationQp() == Mad.QPN ? Mad.parse(packet.copyOfPayload()) : null;
        return mad == null
                ? PacketLine.describe(packet, packet.psn())
                : "CM " + mad.message().toString().split("[ :]", 2)[0];
    }

    public String lineWithNotes() {
        return line()
                + Stream.of(
                                isResent ? "resent" : "",
                                path == 0 ? "" : "path " + path,
                                outcomeOf(action),
                                bySwitch == Action.NONE ? "" : outcomeOf(bySwitch) + " at S")
                        .filter(words -> !words.isEmpty())
                        .map(words -> " (" + words + ")")
                        .collect(Collectors.joining());
    }

    private static String outcomeOf(Action action) {
        return switch (action) {
            case NONE -> "";
            case DROP -> "lost";
            case DELAY -> "delayed";
            case DUPLICATE -> "doubled";
            case MARK -> "marked CE";
            case CORRUPT -> "damaged";
            default -> throw new IllegalArgumentException("a lesson cannot show the action " + action);
        };
    }

    LadderArrow asArrow() {
        return new LadderArrow(number, sentNs, isFromA(), lineWithNotes())
                .with(
                        LadderArrow.Trait.NOTABLE,
                        !Set.of(Action.NONE, Action.MARK).containsAll(List.of(action, bySwitch)))
                .with(
                        LadderArrow.Trait.CONGESTION,
                        action == Action.MARK || bySwitch == Action.MARK || line().equals("CNP"))
                .with(LadderArrow.Trait.PAUSE, packet() == null)
                .with(LadderArrow.Trait.LOST, action == Action.DROP || bySwitch == Action.DROP)
                .with(LadderArrow.Trait.RESENT, isResent)
                .with(LadderArrow.Trait.FROM_SWITCH, from == Origin.S);
    }

    public String departure() {
        return from + " sends " + lineWithNotes();
    }

    /** Tells the student why this action cannot be applied to the frame. Null if it can be. */
    public @Nullable String whyImpossible(Action wanted) {
        Packet packet = packet();
        if (wanted == Action.CORRUPT && packet == null) {
            return "A pause frame has no ICRC. Ethernet's own CRC would discard it, so drop it with d.";
        } else if (wanted != Action.MARK) {
            return null;
        } else if (packet == null || packet.framing() == Framing.ROCE_V1) {
            return "No switch can mark this frame: it has no IP header.";
        }
        return TrafficClass.ecn(packet.trafficClass()) == TrafficClass.NOT_ECT
                ? "No switch would mark this packet: its traffic class says not-ECT."
                : null;
    }

    /** An impossible action is replaced by {@link Action#NONE}. */
    public SentFrame with(Action wanted) {
        Action possible = whyImpossible(wanted) == null ? wanted : Action.NONE;
        return new SentFrame(number, sentNs, from, frame, isResent, possible, path, bySwitch);
    }

    SentFrame switched(int newPath, Action done) {
        return new SentFrame(number, sentNs, from, frame, isResent, action, newPath, done);
    }

    /** The frame further along, where the cable's action shows in its bytes. */
    SentFrame arrivingAs(Frame changed) {
        return new SentFrame(number, sentNs, from, changed, isResent, Action.NONE, path, bySwitch);
    }

    public List<Field> fields() {
        Packet packet = packet();
        return packet == null
                ? Fields.of(frame, pause())
                : Fields.of(packet, new Icrc().isValid(packet) ? "right" : "wrong");
    }

    PauseFrame pause() {
        PauseFrame pause = new PauseFrame();
        pause.parse(frame);
        return pause;
    }
}
