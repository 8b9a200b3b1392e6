package org.jroce.inspect.capture;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.GsoSegmenter;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.TransitHeaders;
import org.jroce.core.wire.Udp;

/** Tells RoCE packets, segmentation-offload (GSO) batches and pause frames from the rest. */
final class Dissector {
    /** More than the headers of any standard packet. */
    private static final int PADDED_BYTES = 128;

    private static final int SHORTEST_SEGMENT_BYTES = Bth.LENGTH + Icrc.LENGTH;
    private static final int LINK_PAUSE_OPCODE = 1;

    private final CaptureReader.RecordListener listener;
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private final PauseFrame pause = new PauseFrame();
    private final TransitHeaders headers = new TransitHeaders();
    private final GsoSegmenter segmenter = new GsoSegmenter();
    private final Frame padded = Frame.of(new byte[PADDED_BYTES + Jeth.MAX_LENGTH]);
    private long gsoBatches;

    Dissector(CaptureReader.RecordListener listener) {
        this.listener = listener;
    }

    long gsoBatches() {
        return gsoBatches;
    }

    void dissect(CaptureRecord record, Frame frame) {
        Packet.Shape shape = parse(record, frame);
        record.endsInHeaders = shape == Packet.Shape.TRUNCATED;
        if (shape == Packet.Shape.NOT_ROCE) {
            dissectOther(record, frame);
        } else if (shape != Packet.Shape.ROCE) {
            dissectPart(record, frame, shape);
        } else if (!packet.isWhole() && frame.storedLength() < packet.bthOffset() + leastHeaderBytes()) {
            listener.onUnreadable(record, Packet.Shape.TRUNCATED);
        } else if (!packet.isWhole()) {
            listener.onPacket(record, packet, IcrcState.TRUNCATED);
        } else if (icrc.isValid(packet)) {
            listener.onPacket(record, packet, IcrcState.OK);
        } else if (!cutIfGsoBatch(record, frame)) {
            listener.onPacket(record, packet, IcrcState.BAD);
        }
    }

    /** A switch marks only the outer header, and the tunnel's end copies the mark inwards (RFC 6040). */
    private Packet.Shape parse(CaptureRecord record, Frame frame) {
        Packet.Shape shape = packet.parse(frame);
        if (shape == Packet.Shape.ROCE && record.isTunnelMarked) {
            packet.markCongestion();
        }
        return shape;
    }

    /** A short snap length may cut into the extension headers, which then read as zeros. */
    private void dissectPart(CaptureRecord record, Frame frame, Packet.Shape shape) {
        int stored = frame.storedLength();
        Packet.Shape whole = shape;
        // The hop records of a JETH push the other headers further out.
        int paddedBytes = Math.max(PADDED_BYTES, packet.isExtended() ? packet.payloadOffset() : 0);
        if (stored < Math.min(paddedBytes, frame.wireLength())) {
            padded.moveTo(0, paddedBytes, frame.wireLength()).bytes().setMemory(0, paddedBytes, (byte) 0);
            padded.bytes().putBytes(0, frame.bytes(), 0, stored);
            whole = parse(record, padded);
        } else if (stored < Ethernet.LENGTH + Ipv4.LENGTH + Udp.LENGTH) {
            whole = Packet.Shape.NOT_ROCE;
        }
        if (whole == Packet.Shape.ROCE && stored >= packet.bthOffset() + leastHeaderBytes()) {
            listener.onPacket(record, packet, IcrcState.TRUNCATED);
        } else if (whole == Packet.Shape.NOT_ROCE) {
            listener.onOther(record);
        } else {
            listener.onUnreadable(record, shape);
        }
    }

    private void dissectOther(CaptureRecord record, Frame frame) {
        Ethernet ethernet = headers.locate(frame).ethernet();
        if (pause.parse(frame)) {
            boolean pauses = IntStream.range(0, TrafficClass.PRIORITIES)
                    .anyMatch(priority -> (pause.priorities() >> priority & 1) != 0 && pause.quanta(priority) > 0);
            listener.onPause(record, ethernet, pause.priorities(), pauses);
        } else if (ethernet.type() == Ethernet.TYPE_MAC_CONTROL
                && frame.bytes().getShort(Ethernet.LENGTH, BIG_ENDIAN) == LINK_PAUSE_OPCODE) {
            listener.onPause(record, ethernet, 0xFF, frame.bytes().getShort(Ethernet.LENGTH + Short.BYTES) != 0);
        } else {
            listener.onOther(record);
        }
    }

    /** A capture does not keep a GSO batch's segment size, but each segment starts with a BTH for the same QP. */
    private boolean cutIfGsoBatch(CaptureRecord record, Frame frame) {
        int first = packet.bthOffset();
        int end = packet.payloadOffset() + packet.payloadLength() + packet.bth().padCount() + Icrc.LENGTH;
        int longest = Math.min(end - first - SHORTEST_SEGMENT_BYTES, Frame.MAX_BYTES);
        for (int size = SHORTEST_SEGMENT_BYTES;
                size <= longest && packet.framing() != Framing.ROCE_V1;
                size += Integer.BYTES) {
            if (repeatsBth(frame.bytes(), first, size, end)) {
                gsoBatches++;
                frame.length(end);
                segmenter.cut(frame, size, segment -> dissectSegment(record, segment));
                return true;
            }
        }
        return false;
    }

    /** Whether the first BTH's P_Key and destination QP appear again at every step. */
    private static boolean repeatsBth(UnsafeBuffer bytes, int first, int step, int end) {
        int at = first + step;
        while (at + SHORTEST_SEGMENT_BYTES <= end
                && bytes.getShort(at + 2) == bytes.getShort(first + 2)
                && bytes.getInt(at + 4) == bytes.getInt(first + 4)) {
            at += step;
        }
        return at >= end && bytes.getInt(first + 4) != 0;
    }

    private void dissectSegment(CaptureRecord record, Frame segment) {
        Packet.Shape shape = packet.parse(segment);
        if (shape == Packet.Shape.ROCE) {
            listener.onPacket(record, packet, icrc.isValid(packet) ? IcrcState.OK : IcrcState.BAD);
        } else {
            listener.onUnreadable(record, shape);
        }
    }

    /** The true opcode of an extended packet is in its JETH, so without that the packet cannot be understood. */
    private int leastHeaderBytes() {
        return Bth.LENGTH + (packet.bth().opcode() == Jeth.BTH_OPCODE ? Jeth.FIXED_LENGTH : 0);
    }
}
