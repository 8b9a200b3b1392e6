package org.jroce.learn;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.cm.Mad;
import org.jroce.core.fault.Action;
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
 * A frame as its sender built it, and what the cable does to it.
 *
 * @param number from 1, over both directions
 * @param note a remark by the lesson, such as the frame's path
 */
public record SentFrame(int number, boolean isFromA, Frame frame, Action action, String note) {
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
        }
        Mad mad = packet.bth().destinationQp() == Mad.QPN ? Mad.parse(packet.copyOfPayload()) : null;
        return mad == null
                ? PacketLine.describe(packet, packet.psn())
                : "CM " + mad.message().toString().split("[ :]", 2)[0];
    }

    public String lineWithNotes() {
        return line()
                + Stream.of(note, outcome())
                        .filter(words -> !words.isEmpty())
                        .map(words -> " (" + words + ")")
                        .collect(Collectors.joining());
    }

    private String outcome() {
        return switch (action) {
            case NONE -> "";
            case DROP -> "lost";
            case DUPLICATE -> "doubled";
            case MARK -> "marked CE";
            case CORRUPT -> "damaged";
            default -> throw new IllegalArgumentException("a lesson cannot show the action " + action);
        };
    }

    LadderArrow asArrow(long timeNs, boolean followsOmission) {
        return new LadderArrow(number, timeNs, isFromA, lineWithNotes())
                .with(LadderArrow.Trait.NOTABLE, action != Action.NONE)
                .with(LadderArrow.Trait.AFTER_OMISSION, followsOmission)
                .with(LadderArrow.Trait.LOST, action == Action.DROP);
    }

    String departure() {
        return (isFromA ? "A" : "B") + " sends " + lineWithNotes();
    }

    /** Tells the student why this action cannot be applied to the frame. Null if it can be. */
    @Nullable
    String whyImpossible(Action wanted) {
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
    SentFrame with(Action wanted) {
        return new SentFrame(number, isFromA, frame, whyImpossible(wanted) == null ? wanted : Action.NONE, note);
    }

    public List<Field> fields() {
        Packet packet = packet();
        return packet == null
                ? Fields.of(frame, pause())
                : Fields.of(packet, new Icrc().isValid(packet) ? "right" : "wrong");
    }

    private PauseFrame pause() {
        PauseFrame pause = new PauseFrame();
        pause.parse(frame);
        return pause;
    }
}
