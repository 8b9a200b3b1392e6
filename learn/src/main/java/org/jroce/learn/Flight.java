package org.jroce.learn;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;
import org.jroce.report.Field;
import org.jroce.report.Fields;
import org.jroce.report.PacketLine;
import org.jspecify.annotations.Nullable;

/**
 * One frame on its way.
 *
 * @param number from 1, over both directions
 * @param note what the network says of it, such as its path
 */
public record Flight(int number, boolean isFromA, Frame frame, Fate fate, String note) {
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

    /** With what happens to it. */
    public String story() {
        return line()
                + Stream.of(note, fate.word())
                        .filter(words -> !words.isEmpty())
                        .map(words -> " (" + words + ")")
                        .collect(Collectors.joining());
    }

    String departure() {
        return (isFromA ? "A" : "B") + " sends " + story();
    }

    /** Why the wire cannot do this to it, or null if it can. */
    @Nullable
    String objectionTo(Fate wanted) {
        Packet packet = packet();
        if (wanted == Fate.CORRUPT && packet == null) {
            return "A pause frame has no ICRC. Ethernet's own CRC would discard it, so drop it with d.";
        } else if (wanted != Fate.MARK) {
            return null;
        } else if (packet == null || packet.framing() == Framing.ROCE_V1) {
            return "No switch can mark this frame: it has no IP header.";
        }
        return TrafficClass.ecn(packet.trafficClass()) == TrafficClass.NOT_ECT
                ? "No switch would mark this packet: its traffic class says not-ECT."
                : null;
    }

    /** A fate that it cannot have leaves it unharmed. */
    Flight with(Fate wanted) {
        return new Flight(number, isFromA, frame, objectionTo(wanted) == null ? wanted : Fate.DELIVER, note);
    }

    public List<Field> fields() {
        Packet packet = packet();
        return packet == null
                ? Fields.of(frame, pause())
                : Fields.of(packet, new Icrc().isValid(packet) ? "right" : "wrong");
    }

    /** As it is when it arrives. */
    Flight afterFate() {
        Flight changed = new Flight(number, isFromA, Frame.of(frame.toBytes()), Fate.DELIVER, note);
        Packet packet = changed.packet();
        if (packet != null && fate == Fate.MARK) {
            packet.markCongestion();
        } else if (packet != null && fate == Fate.CORRUPT) {
            changed.frame.bytes().putByte(packet.payloadOffset(), (byte)
                    (frame.bytes().getByte(packet.payloadOffset()) ^ 1));
        }
        return changed;
    }

    private PauseFrame pause() {
        PauseFrame pause = new PauseFrame();
        pause.parse(frame);
        return pause;
    }
}
