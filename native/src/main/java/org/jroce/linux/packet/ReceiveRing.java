package org.jroce.linux.packet;

import static java.nio.ByteOrder.BIG_ENDIAN;

import com.kenai.jffi.MemoryIO;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/**
 * A TPACKET_V2 ring: memory shared with the kernel, which fills its slots in order, so that receiving takes no system
 * call. (Version 3 packs frames closer, but holds them back for up to a millisecond.) See packet(7).
 */
final class ReceiveRing implements AutoCloseable {
    /** An RNIC has no send window, and delivers perftest's default of 128 messages of 64 KiB at line rate. */
    private static final int PAYLOAD_BYTES = 8 << 20;

    private static final int BLOCK_BYTES = 1 << 17;
    private static final int LONGEST_FRAME_BYTES = 1 << 16;

    private static final int PACKET_RX_RING = 5;
    private static final int PACKET_STATISTICS = 6;
    private static final int PACKET_COPY_THRESH = 7;
    private static final int PACKET_VERSION = 10;
    private static final int TPACKET_V2 = 1;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;

    // struct tpacket2_hdr, which starts each slot.
    private static final int STATUS = 0;
    private static final int WIRE_LENGTH = 4;
    private static final int STORED_LENGTH = 8;
    private static final int FRAME_OFFSET = 12;
    private static final int VLAN_TAG_CONTROL = 24;
    private static final int VLAN_TYPE = 26;
    private static final int SLOT_HEADER_BYTES = 80;
    private static final int STATUS_KERNEL = 0;
    private static final int STATUS_USER = 1;
    private static final int STATUS_COPY = 2;
    private static final int STATUS_VLAN_STRIPPED = 0x10;

    private final LibC libc = LibC.get();
    private final Descriptor socket;
    private final long address;
    private final UnsafeBuffer ring;
    private final int[] slotOffsets;
    private final Frame frame;
    private final Struct spill = new Struct(LONGEST_FRAME_BYTES);
    private final Frame spilledFrame = new Frame(spill.byteBuffer());
    private final Struct statistics = new Struct(8); // struct tpacket_stats
    private int cursor;
    private boolean backlogged;

    ReceiveRing(Descriptor socket, int pathMtuBytes) {
        int slotBytes =
                BitUtil.align(SLOT_HEADER_BYTES + Frame.MAX_OVERHEAD_BYTES + pathMtuBytes, BitUtil.CACHE_LINE_LENGTH);
        int slotsPerBlock = BLOCK_BYTES / slotBytes;
        int blocks = PAYLOAD_BYTES / pathMtuBytes / slotsPerBlock + 1;
        this.socket = socket;
        this.slotOffsets = new int[blocks * slotsPerBlock];
        Arrays.setAll(slotOffsets, slot -> slot / slotsPerBlock * BLOCK_BYTES + slot % slotsPerBlock * slotBytes);

        String action = "set up the receive ring";
        socket.set(PacketLink.SOL_PACKET, PACKET_VERSION, Struct.ofInts(TPACKET_V2), action);
        socket.set(PacketLink.SOL_PACKET, PACKET_COPY_THRESH, Struct.ofInts(1), action);
        socket.set(
                PacketLink.SOL_PACKET,
                PACKET_RX_RING,
                Struct.ofInts(BLOCK_BYTES, blocks, slotBytes, slotOffsets.length),
                action);
        int ringBytes = blocks * BLOCK_BYTES;
        this.address = Errno.check(libc.mmap(0, ringBytes, PROT_READ_WRITE, MAP_SHARED, socket.fd(), 0, 0), action);
        ByteBuffer mapped = MemoryIO.getInstance().newDirectByteBuffer(address, ringBytes);
        this.ring = new UnsafeBuffer(mapped);
        this.frame = new Frame(mapped);
    }

    int receive(Consumer<Frame> handler, int maxFrames) {
        int received = 0;
        while (received < maxFrames && isFilled(cursor)) {
            int slot = slotOffsets[cursor];
            handler.accept(frameIn(slot));
            ring.putIntRelease(slot + STATUS, STATUS_KERNEL);
            cursor = slotAhead(1);
            received++;
        }
        // Looking ahead costs a cache miss, so do it only when there is evidently more.
        backlogged = received == maxFrames && isFilled(slotAhead(slotOffsets.length / 4));
        return received;
    }

    /** More than a quarter full: well beyond a jroce sender's window, and early enough for a CNP to help. */
    boolean isBacklogged() {
        return backlogged;
    }

    /** The frames dropped for want of a slot since the last call. */
    long takeOverflows() {
        return socket.tryGet(PacketLink.SOL_PACKET, PACKET_STATISTICS, statistics)
                ? Integer.toUnsignedLong(statistics.getInt(4))
                : 0;
    }

    private Frame frameIn(int slot) {
        int wireLength = ring.getInt(slot + WIRE_LENGTH);
        if ((ring.getInt(slot + STATUS) & STATUS_COPY) != 0) {
            // Too large for a slot, so the kernel has queued the whole of it on the socket.
            int start = Ethernet.VLAN_TAG_LENGTH;
            int length =
                    (int) libc.recv(socket.fd(), spill.address() + start, spill.capacity() - start, LibC.MSG_DONTWAIT);
            if (length > 0) {
                int tag = restoreVlanTag(slot, spill, start);
                return spilledFrame.moveTo(start - tag, length + tag, wireLength + tag);
            }
        }
        int start = slot + Short.toUnsignedInt(ring.getShort(slot + FRAME_OFFSET));
        int tag = restoreVlanTag(slot, ring, start);
        return frame.moveTo(start - tag, ring.getInt(slot + STORED_LENGTH) + tag, wireLength + tag);
    }

    /**
     * The kernel moves a VLAN tag out of the frame and into the slot's header. This puts it back, moving the two MAC
     * addresses into the spare room before the frame, and returns by how much the frame has grown.
     */
    private int restoreVlanTag(int slot, UnsafeBuffer memory, int frameStart) {
        if ((ring.getInt(slot + STATUS) & STATUS_VLAN_STRIPPED) == 0) {
            return 0;
        }
        int tagStart = frameStart + 2 * MacAddress.LENGTH - Ethernet.VLAN_TAG_LENGTH;
        memory.putBytes(frameStart - Ethernet.VLAN_TAG_LENGTH, memory, frameStart, 2 * MacAddress.LENGTH);
        memory.putShort(tagStart, ring.getShort(slot + VLAN_TYPE), BIG_ENDIAN);
        memory.putShort(tagStart + Short.BYTES, ring.getShort(slot + VLAN_TAG_CONTROL), BIG_ENDIAN);
        return Ethernet.VLAN_TAG_LENGTH;
    }

    private boolean isFilled(int slotNumber) {
        return (ring.getIntVolatile(slotOffsets[slotNumber] + STATUS) & STATUS_USER) != 0;
    }

    private int slotAhead(int distance) {
        int slot = cursor + distance;
        return slot < slotOffsets.length ? slot : slot - slotOffsets.length;
    }

    @Override
    public void close() {
        libc.munmap(address, ring.capacity());
    }
}
