package org.jroce.fabric.cable;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jroce.core.link.PcapWriter;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.clock.Timeline;

/** Writes a simulated link's frames to a pcap file, as they would be on a real one: whole, and with a good ICRC. */
public final class Capture implements AutoCloseable {
    private final PacketPool pool = PacketPool.ofHeadersOnly();
    private final List<Wire> wires;
    private final PcapWriter writer;
    private final Request request;
    private final Packet view = new Packet();
    private final Icrc icrc = new Icrc();

    /** The clock at one end of the link may be ahead of the other, so frames wait here to be sorted by time. */
    private final Queue<TimedFrame> recent =
            new PriorityQueue<>(Comparator.comparingLong(TimedFrame::timePs).thenComparingInt(TimedFrame::wire));

    private long stampNs;
    private long frames;

    /**
     * What to capture.
     *
     * @param link the two ends; empty for the link of the first flow's receiver
     */
    public record Request(Path file, List<String> link, long fromNs, long maxFrames) {}

    private record TimedFrame(long timePs, int wire, Frame frame) {}

    public Capture(List<Wire> wires, Request request) {
        this.wires = wires;
        this.request = request;
        this.writer = new PcapWriter(request.file(), () -> stampNs);
    }

    public boolean wasCutShort() {
        return frames + recent.size() > request.maxFrames();
    }

    /** The two ends of a link may run on different threads. */
    synchronized void record(PacketBuffer packet, Wire wire, long nowPs) {
        if (nowPs < EventQueue.toPs(request.fromNs()) || frames > request.maxFrames()) {
            return;
        }
        Frame frame = pool.unpack(packet, new Frame(ByteBuffer.allocate(packet.wireBytes)));
        if (view.parse(frame) == Packet.Shape.ROCE) {
            int zerosFrom = view.payloadOffset() + (view.opcode() == Opcode.FEEDBACK ? view.payloadLength() : 0);
            frame.bytes().setMemory(zerosFrom, packet.wireBytes - zerosFrom, (byte) 0);
            view.seal(view.ipv4().id(), icrc);
        }
        recent.add(new TimedFrame(nowPs, wires.indexOf(wire), frame));
        writeBefore(nowPs - EventQueue.toPs(Timeline.MAX_LEAD_NS));
    }

    private void writeBefore(long timePs) {
        while (!recent.isEmpty() && recent.element().timePs < timePs) {
            TimedFrame oldest = recent.remove();
            stampNs = oldest.timePs / EventQueue.PS_PER_NS;
            if (++frames <= request.maxFrames()) {
                writer.record(oldest.frame);
            }
        }
    }

    @Override
    public void close() {
        try (writer) {
            writeBefore(Time.NEVER);
        }
    }
}
