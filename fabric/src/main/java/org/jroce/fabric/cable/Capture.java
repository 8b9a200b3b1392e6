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
import org.jroce.core.wire.Packet;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.clock.Timeline;

/** Writes a simulated link's frames to a pcap file, as they would be on a real one: whole, and with a good ICRC. */
public final class Capture implements AutoCloseable {
    private final PacketPool parcels;
    private final PcapWriter writer;
    private final Request request;
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();

    /** The clock at one end of the link may be ahead of the other's, so frames wait here to be put in order. */
    private final Queue<Sent> recent = new PriorityQueue<>(Comparator.comparingLong(Sent::timePs));

    private long stampNs;
    private long frames;

    /**
     * What to capture.
     *
     * @param link the two ends; empty for the link of the first flow's receiver
     */
    public record Request(Path file, List<String> link, long fromNs, long maxFrames) {}

    private record Sent(long timePs, Frame frame) {}

    public Capture(PacketPool parcels, Request request) {
        this.parcels = parcels;
        this.request = request;
        this.writer = new PcapWriter(request.file(), () -> stampNs);
    }

    public boolean wasCutShort() {
        return frames + recent.size() > request.maxFrames();
    }

    void record(PacketBuffer parcel, long nowPs) {
        if (nowPs < EventQueue.toPs(request.fromNs()) || frames > request.maxFrames()) {
            return;
        }
        Frame frame = parcels.unpack(parcel, new Frame(ByteBuffer.allocate(Frame.MAX_BYTES)));
        if (packet.parse(frame) == Packet.Shape.ROCE) {
            frame.bytes().setMemory(packet.payloadOffset(), parcel.wireBytes - packet.payloadOffset(), (byte) 0);
            packet.seal(packet.ipv4().id(), icrc);
        }
        recent.add(new Sent(nowPs, frame));
        writeBefore(nowPs - EventQueue.toPs(Timeline.MAX_LEAD_NS));
    }

    private void writeBefore(long timePs) {
        while (!recent.isEmpty() && recent.element().timePs < timePs) {
            Sent oldest = recent.remove();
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
