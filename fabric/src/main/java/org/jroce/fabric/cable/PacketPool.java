package org.jroce.fabric.cable;

import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.TransitHeaders;
import org.jroce.core.wire.Udp;
import org.jspecify.annotations.Nullable;

/** Copies frames into packet buffers and back. Buffers are reused, so that a run makes no garbage. */
public final class PacketPool {
    /** Other simulators use payloads that are no RoCE path MTU, up to this. */
    public static final int MAX_SIMULATED_MTU_BYTES = 9000;

    /** Ethernet with a tag, IPv4, UDP, the BTH, a RETH and immediate data. */
    private static final int HEADER_BYTES = 80;

    /** The pool of a partition that receives more frames than it sends would grow without end. */
    private static final int MAX_SPARES = 1 << 16;

    private final int keptBytes;
    private final int longestFrameBytes;
    private final Frame outgoing;
    private final Frame incoming;
    private final byte[] incomingBytes;
    private final TransitHeaders headers = new TransitHeaders();
    private final UnsafeBuffer stored = new UnsafeBuffer();
    private final Jeth jeth = new Jeth();
    private final Bth bth = new Bth();
    private final Packet view = new Packet();
    private final Icrc icrc = new Icrc();
    private @Nullable PacketBuffer spare;
    private int spares;

    private PacketPool(int keptBytes, int longestFrameBytes) {
        this.keptBytes = keptBytes;
        this.longestFrameBytes = longestFrameBytes;
        this.incomingBytes = new byte[longestFrameBytes];
        this.outgoing = new Frame(ByteBuffer.allocate(longestFrameBytes));
        this.incoming = new Frame(ByteBuffer.wrap(incomingBytes));
    }

    public static PacketPool ofHeadersOnly() {
        return new PacketPool(HEADER_BYTES, MAX_SIMULATED_MTU_BYTES + Frame.MAX_OVERHEAD_BYTES + Jeth.MAX_LENGTH);
    }

    public static PacketPool ofWholeFrames(int longestFrameBytes) {
        return new PacketPool(longestFrameBytes, longestFrameBytes);
    }

    /** Returns an empty frame to fill. There is only one, so pack it before the next call. */
    public Frame room() {
        return outgoing.moveToRoom(0, longestFrameBytes);
    }

    public PacketBuffer pack(Frame frame) {
        Ethernet ethernet = headers.locate(frame).ethernet();
        int jethOffset = headers.jethOffset(frame);
        PacketBuffer packet =
                take(Math.min(frame.storedLength(), jethOffset == 0 ? keptBytes : keptBytesOf(frame, jethOffset)));
        frame.bytes().getBytes(0, packet.bytes, 0, packet.storedBytes);
        packet.jethOffset = jethOffset;
        packet.wireBytes = frame.wireLength();
        packet.trafficClass = headers.trafficClass();
        packet.storedTrafficClass = packet.trafficClass;
        packet.vlanPriority = ethernet.isTagged() ? ethernet.vlanPriority() : PacketBuffer.UNTAGGED;
        packet.ipv4Destination = headers.ipv4Destination();
        packet.fiveTupleHash = headers.fiveTupleHash();
        packet.isMacControl = ethernet.type() == Ethernet.TYPE_MAC_CONTROL;
        packet.routers = 0;
        packet.unfinishedWork = 0;
        return packet;
    }

    /** The payload of feedback is a bitmap, which must arrive. */
    private int keptBytesOf(Frame frame, int jethOffset) {
        jeth.at(frame.bytes(), jethOffset);
        return jeth.opcode() == Opcode.FEEDBACK ? frame.storedLength() : keptBytes + jeth.length();
    }

    /** Null if the packet has none. The view is good until the next call of the pool. */
    public @Nullable Jeth jethOf(PacketBuffer packet) {
        if (packet.jethOffset == 0) {
            return null;
        }
        stored.wrap(packet.bytes);
        return jeth.at(stored, packet.jethOffset);
    }

    /** Of a simulated RoCE packet, which is always IPv4. */
    public int destinationQpOf(PacketBuffer packet) {
        int tagBytes = packet.vlanPriority == PacketBuffer.UNTAGGED ? 0 : Ethernet.VLAN_TAG_LENGTH;
        stored.wrap(packet.bytes);
        return bth.at(stored, Ethernet.LENGTH + tagBytes + Ipv4.LENGTH + Udp.LENGTH)
                .destinationQp();
    }

    /** Cuts a packet with a JETH down to its headers. Returns false if those do not make sense. */
    public boolean trim(PacketBuffer packet) {
        Frame frame = incoming.moveTo(0, packet.wireBytes, packet.wireBytes);
        frame.bytes().putBytes(0, packet.bytes, 0, packet.storedBytes);
        if (view.parse(frame) != Packet.Shape.ROCE) {
            return false;
        }
        view.trim(icrc);
        packet.wireBytes = frame.wireLength();
        packet.storedBytes = Math.min(packet.storedBytes, packet.wireBytes);
        frame.bytes().getBytes(0, packet.bytes, 0, packet.storedBytes);
        return true;
    }

    /** The frame is valid until the next call. Bytes that were not stored are zeros. */
    public Frame unpack(PacketBuffer packet) {
        return unpack(packet, incoming);
    }

    /** A simulated NIC looks at neither the TTL nor the checksum, so only a new traffic class is written back. */
    public Frame unpackForSimulatedNic(PacketBuffer packet) {
        if (packet.trafficClass != packet.storedTrafficClass) {
            return unpack(packet);
        }
        System.arraycopy(packet.bytes, 0, incomingBytes, 0, packet.storedBytes);
        return incoming.moveTo(0, packet.wireBytes, packet.wireBytes);
    }

    Frame unpack(PacketBuffer packet, Frame into) {
        into.moveTo(0, packet.wireBytes, packet.wireBytes).bytes().putBytes(0, packet.bytes, 0, packet.storedBytes);
        headers.locate(into).rewrite(packet.trafficClass, packet.routers);
        return into;
    }

    public void recycle(PacketBuffer packet) {
        if (spares < MAX_SPARES) {
            packet.next = spare;
            spare = packet;
            spares++;
        }
    }

    private PacketBuffer take(int storedBytes) {
        PacketBuffer packet = spare;
        int roomBytes = Math.max(storedBytes, HEADER_BYTES);
        if (packet == null) {
            packet = new PacketBuffer(roomBytes);
        } else {
            spare = packet.next;
            spares--;
        }
        if (packet.bytes.length < storedBytes || packet.bytes.length > Math.max(roomBytes, Frame.ROOM_BYTES)) {
            packet.bytes = new byte[roomBytes];
        }
        packet.storedBytes = storedBytes;
        return packet;
    }
}
