package org.jroce.fabric.cable;

import java.nio.ByteBuffer;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.TransitHeaders;
import org.jspecify.annotations.Nullable;

/** Turns frames into parcels and back, and uses parcels again, so that a run makes no garbage. */
public final class PacketPool {
    /** Ethernet with a tag, IPv4, UDP, the BTH, a RETH and immediate data. */
    private static final int HEADER_BYTES = 80;

    private final int keptBytes;
    private final int longestFrameBytes;
    private final Frame outgoing;
    private final Frame incoming;
    private final TransitHeaders headers = new TransitHeaders();
    private @Nullable PacketBuffer spare;

    private PacketPool(int keptBytes, int longestFrameBytes) {
        this.keptBytes = keptBytes;
        this.longestFrameBytes = longestFrameBytes;
        this.outgoing = new Frame(ByteBuffer.allocate(longestFrameBytes));
        this.incoming = new Frame(ByteBuffer.allocate(longestFrameBytes));
    }

    public static PacketPool ofHeadersOnly() {
        return new PacketPool(HEADER_BYTES, Frame.MAX_BYTES);
    }

    public static PacketPool ofWholeFrames(int longestFrameBytes) {
        return new PacketPool(longestFrameBytes, longestFrameBytes);
    }

    /** Room in which to build a frame, which must be packed before anybody asks for room again. */
    public Frame room() {
        return outgoing.moveToRoom(0, longestFrameBytes);
    }

    public PacketBuffer pack(Frame frame) {
        PacketBuffer parcel = take(Math.min(frame.storedLength(), keptBytes));
        frame.bytes().getBytes(0, parcel.bytes, 0, parcel.storedBytes);
        Ethernet ethernet = headers.locate(frame).ethernet();
        parcel.wireBytes = frame.wireLength();
        parcel.trafficClass = headers.trafficClass();
        parcel.vlanPriority = ethernet.isTagged() ? ethernet.vlanPriority() : PacketBuffer.UNTAGGED;
        parcel.ipv4Destination = headers.ipv4Destination();
        parcel.fiveTupleHash = headers.fiveTupleHash();
        parcel.isMacControl = ethernet.type() == Ethernet.TYPE_MAC_CONTROL;
        parcel.routers = 0;
        parcel.unfinishedWork = 0;
        return parcel;
    }

    /** The frame is good until the next call. Bytes that were not kept are zeros. */
    public Frame unpack(PacketBuffer parcel) {
        return unpack(parcel, incoming);
    }

    Frame unpack(PacketBuffer parcel, Frame into) {
        into.moveTo(0, parcel.wireBytes, parcel.wireBytes).bytes().putBytes(0, parcel.bytes, 0, parcel.storedBytes);
        headers.locate(into).rewrite(parcel.trafficClass, parcel.routers);
        return into;
    }

    public void recycle(PacketBuffer parcel) {
        parcel.next = spare;
        spare = parcel;
    }

    private PacketBuffer take(int storedBytes) {
        PacketBuffer parcel = spare;
        int roomBytes = Math.max(storedBytes, HEADER_BYTES);
        if (parcel == null) {
            parcel = new PacketBuffer(roomBytes);
        } else {
            spare = parcel.next;
        }
        if (parcel.bytes.length < storedBytes || parcel.bytes.length > Math.max(roomBytes, Frame.MAX_BYTES)) {
            parcel.bytes = new byte[roomBytes];
        }
        parcel.storedBytes = storedBytes;
        return parcel;
    }
}
