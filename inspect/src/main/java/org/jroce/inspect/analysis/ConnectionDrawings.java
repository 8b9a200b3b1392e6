package org.jroce.inspect.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.inspect.capture.IcrcState;
import org.jroce.report.LadderArrow;
import org.jroce.report.PacketLine;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the HTML report draws of the first connections: their PSNs over time, and the packets at their start
 * and around each incident.
 */
public final class ConnectionDrawings implements Analyser.PacketObserver {
    private static final int MAX_CONNECTIONS = 6;
    private static final int MAX_DOTS = 3000;
    private static final int OPENING_ARROWS = 16;
    private static final int ARROWS_BEFORE_TROUBLE = 4;
    private static final int ARROWS_AFTER_TROUBLE = 12;
    private static final int MAX_ARROWS = 120;

    private final Map<Integer, Drawing> drawings = new TreeMap<>();
    private long incidents;

    /** One packet of the plot. */
    public record Dot(long timeNs, long relativePsn, Mark mark) {}

    /** What a packet is drawn as. */
    public enum Mark {
        REQUEST,
        RESEND,
        RESPONSE,
        NAK
    }

    /** One connection. */
    public static final class Drawing {
        private final List<Dot> dots = new ArrayList<>();
        private final List<LadderArrow> arrows = new ArrayList<>();
        private final Deque<LadderArrow> recent = new ArrayDeque<>();
        private int arrowsWanted = OPENING_ARROWS;
        private long packets;
        private long stride = 1;
        private long highest = -1;
        private int highestSequence = -1;
        private Mark lastRequest = Mark.REQUEST;

        public List<Dot> dots() {
            return dots;
        }

        public List<LadderArrow> arrows() {
            return arrows;
        }

        /** Under selective repeat, a first sending with a low PSN and a low sequence number was only overtaken. */
        private boolean isResend(Packet request, long relativePsn) {
            if (!request.isSelective()) {
                return relativePsn <= highest;
            }
            Jeth jeth = request.jeth();
            return jeth.attempt() > 0 || (relativePsn <= highest && jeth.sequence() - highestSequence > 0);
        }

        /**
         * When the plot is full, every other dot is removed. A rare dot, such as a NAK, is added whatever the stride.
         */
        private void add(Dot dot, boolean isRare) {
            if (packets++ % stride == 0 || isRare) {
                dots.add(dot);
            }
            if (dots.size() == MAX_DOTS) {
                List<Dot> kept = IntStream.range(0, MAX_DOTS / 2)
                        .mapToObj(i -> dots.get(2 * i))
                        .toList();
                dots.clear();
                dots.addAll(kept);
                stride = Math.min(2 * stride, packets); // NAKs and resends alone can fill it again and again.
            }
        }
    }

    public Map<Integer, Drawing> drawings() {
        return drawings;
    }

    @Override
    public void onPacket(
            CaptureRecord record, long timeNs, Packet packet, IcrcState icrc, Analyser.@Nullable Placement place) {
        if (place == null) {
            return;
        }
        boolean isTrouble = place.incidents() > incidents;
        incidents = place.incidents();
        if (!drawings.containsKey(place.connection()) && drawings.size() >= (isTrouble ? 2 : 1) * MAX_CONNECTIONS) {
            return;
        }
        Drawing drawing = drawings.computeIfAbsent(place.connection(), number -> new Drawing());
        boolean hasPsn = !packet.opcode().operation().isNotification() && !place.isOffer();
        boolean isRequest = hasPsn && place.isFromRequester();
        Mark mark = markOf(packet, isRequest, isRequest && drawing.isResend(packet, place.relativePsn()));
        boolean isTurn = mark == Mark.NAK || (mark == Mark.RESEND && drawing.lastRequest != Mark.RESEND);
        if (hasPsn) {
            drawing.add(new Dot(timeNs, place.relativePsn(), mark), isTurn);
        }
        if (isRequest && place.relativePsn() > drawing.highest) {
            drawing.highest = place.relativePsn();
            drawing.highestSequence = packet.isSelective() ? packet.jeth().sequence() : -1;
        }
        drawing.lastRequest = isRequest ? mark : drawing.lastRequest;
        if (drawing.arrows.size() < MAX_ARROWS) {
            PacketLine line = place.isOffer() ? PacketLine.ofOffer(packet) : PacketLine.of(packet, place.relativePsn());
            String text = line + (icrc == IcrcState.BAD ? " bad ICRC" : "");
            addArrow(
                    drawing,
                    new LadderArrow(record.number(), timeNs, place.isFromRequester(), text)
                            .with(LadderArrow.Trait.NOTABLE, isTrouble || isTurn));
        }
    }

    private static void addArrow(Drawing drawing, LadderArrow arrow) {
        drawing.recent.addLast(arrow);
        drawing.arrowsWanted = arrow.is(LadderArrow.Trait.NOTABLE) ? ARROWS_AFTER_TROUBLE : drawing.arrowsWanted;
        if (drawing.arrowsWanted > 0) {
            drawing.arrowsWanted--;
            drawing.arrows.addAll(drawing.recent);
            drawing.recent.clear();
        } else if (drawing.recent.size() > ARROWS_BEFORE_TROUBLE) {
            drawing.recent.removeFirst();
            drawing.recent.addFirst(drawing.recent.removeFirst().with(LadderArrow.Trait.AFTER_OMISSION, true));
        }
    }

    private static Mark markOf(Packet packet, boolean isRequest, boolean isResend) {
        if (!isRequest) {
            return packet.opcode().operation() == Operation.ACK
                            && !Syndrome.isAck(packet.aeth().syndrome())
                    ? Mark.NAK
                    : Mark.RESPONSE;
        }
        return isResend ? Mark.RESEND : Mark.REQUEST;
    }
}
