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
import org.jroce.core.wire.GsoBatch;
import org.jroce.core.wire.GsoSegmenter;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/**
 * A TPACKET_V2 ring: memory shared with the kernel, which fills its slots in order, so that receiving takes no system
 * call. (Version 3 packs frames closer, but holds them back for up to a millisecond.) See packet(7).
 */
final class ReceiveRing implements AutoCloseable {
    static final int LONGEST_FRAME_BYTES = (1 << 16) + 256;

    /** Frames that are too large for a slot fill the socket's buffer long before they fill the ring. */
    private static final int SPILLED_BACKLOG_SLOTS = 32;

    private static final int BLOCK_BYTES = 1 << 17;

    private static final int SO_RCVBUF = 8;
    private static final int SO_RCVBUFFORCE = 33;

    private static final int PACKET_RX_RING = 5;
    private static final int PACKET_STATISTICS = 6;
    private static final int PACKET_COPY_THRESH = 7;
    private static final int PACKET_VERSION = 10;
    private static final int TPACKET_V2 = 1;

    // struct tpacket2_hdr, which starts each slot.
    private static final int STATUS = 0;
    private static final int WIRE_LENGTH = 4;
    private static final int STORED_LENGTH = 8;
    private static final int FRAME_OFFSET = 12;
    private static final int VLAN_TAG_CONTROL = 24;
    private static final int VLAN_TYPE = 26;
    private static final int INTERFACE_INDEX = 36; // In the struct sockaddr_ll that follows.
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
    private final GsoSegmenter segmenter = new GsoSegmenter();
    private final int prefixBytes;
    private long gsoBatches;
    private long unspilled;
    private boolean spilled;
    private long unfinishedWork;
    private int cursor;
    private boolean backlogged;
    private int expectedInterfaceIndex;
    private volatile int unexpectedInterfaceIndex;

    /** @param roomBytes how much payload it is to hold */
    ReceiveRing(Descriptor socket, int roomBytes, int pathMtuBytes, boolean hasVnetHeader, boolean slotsHoldBatches) {
        // A frame that is too large for a slot waits in the socket's queue. Only CAP_NET_ADMIN can make that long.
        if (!socket.trySet(LibC.SOL_SOCKET, SO_RCVBUFFORCE, Struct.ofInts(roomBytes))) {
            socket.trySet(LibC.SOL_SOCKET, SO_RCVBUF, Struct.ofInts(roomBytes));
        }

        int slotPayloadBytes = slotsHoldBatches ? GsoBatch.MAX_BYTES : pathMtuBytes;
        int slotBytes = BitUtil.align(
                SLOT_HEADER_BYTES + Frame.MAX_OVERHEAD_BYTES + slotPayloadBytes, BitUtil.CACHE_LINE_LENGTH);
        int blockBytes = slotsHoldBatches ? 4 * BLOCK_BYTES : BLOCK_BYTES;
        int slotsPerBlock = blockBytes / slotBytes;
        int blocks = (slotsHoldBatches ? 4 : 1) * roomBytes / slotPayloadBytes / slotsPerBlock + 1;
        this.prefixBytes = hasVnetHeader ? VnetHeader.LENGTH : 0;
        this.socket = socket;
        this.slotOffsets = new int[blocks * slotsPerBlock];
        Arrays.setAll(slotOffsets, slot -> slot / slotsPerBlock * blockBytes + slot % slotsPerBlock * slotBytes);

        String action = "set up the receive ring";
        socket.set(PacketLink.SOL_PACKET, PACKET_VERSION, Struct.ofInts(TPACKET_V2), action);
        socket.set(PacketLink.SOL_PACKET, PACKET_COPY_THRESH, Struct.ofInts(1), action);
        Struct request = Struct.ofInts(blockBytes, blocks, slotBytes, slotOffsets.length); // struct tpacket_req
        socket.set(PacketLink.SOL_PACKET, PACKET_RX_RING, request, action);
        int ringBytes = blocks * blockBytes;
        this.address =
                Errno.check(libc.mmap(0, ringBytes, LibC.PROT_READ_WRITE, LibC.MAP_SHARED, socket.fd(), 0, 0), action);
        ByteBuffer mapped = MemoryIO.getInstance().newDirectByteBuffer(address, ringBytes);
        this.ring = new UnsafeBuffer(mapped);
        this.frame = new Frame(mapped);
    }

    int receive(Consumer<Frame> handler, int maxFrames) {
        int received = 0;
        spilled = false;
        while (received < maxFrames && isFilled(cursor)) {
            int slot = slotOffsets[cursor];
            if (ring.getInt(slot + INTERFACE_INDEX) != expectedInterfaceIndex) {
                unexpectedInterfaceIndex = ring.getInt(slot + INTERFACE_INDEX);
            }
            received += deliver(slot, handler);
            ring.putIntRelease(slot + STATUS, STATUS_KERNEL);
            cursor = slotAhead(1);
        }
        // Looking ahead costs a cache miss, so do it only when there is evidently more.
        backlogged =
                received >= maxFrames && isFilled(slotAhead(spilled ? SPILLED_BACKLOG_SLOTS : slotOffsets.length / 4));
        return received;
    }

    void expectFramesFrom(int interfaceIndex) {
        expectedInterfaceIndex = interfaceIndex;
    }

    /** The last other interface by which a frame came in, or 0. */
    int unexpectedInterfaceIndex() {
        return unexpectedInterfaceIndex;
    }

    /** More than a quarter full: well beyond a jroce sender's window, and early enough for a CNP to help. */
    boolean isBacklogged() {
        return backlogged;
    }

    /** The frames dropped for want of room since the last call. */
    long takeOverflows() {
        long overflows = unspilled;
        unspilled = 0;
        return socket.tryGet(PacketLink.SOL_PACKET, PACKET_STATISTICS, statistics)
                ? overflows + Integer.toUnsignedLong(statistics.getInt(4))
                : overflows;
    }

    /** The checksum or segmentation that the frame being delivered still needs. */
    long unfinishedWork() {
        return unfinishedWork;
    }

    long takeGsoBatches() {
        long taken = gsoBatches;
        gsoBatches = 0;
        return taken;
    }

    /** Returns how many packets the slot's frame held. */
    private int deliver(int slot, Consumer<Frame> handler) {
        if ((ring.getInt(slot + STATUS) & STATUS_COPY) != 0) {
            // Too large for a slot, so the kernel has queued the whole of it on the socket.
            int at = Ethernet.VLAN_TAG_LENGTH;
            int length = (int) libc.recv(socket.fd(), spill.address() + at, spill.capacity() - at, LibC.MSG_DONTWAIT);
            if (length > prefixBytes) {
                spilled = true;
                return deliver(slot, spill, spilledFrame, at + prefixBytes, length - prefixBytes, handler);
            }
        }
        if (ring.getInt(slot + STORED_LENGTH) < ring.getInt(slot + WIRE_LENGTH)) {
            unspilled++; // The socket had no room either, and the slot holds only the start.
            return 1;
        }
        int start = slot + Short.toUnsignedInt(ring.getShort(slot + FRAME_OFFSET));
        return deliver(slot, ring, frame, start, ring.getInt(slot + STORED_LENGTH), handler);
    }

    private int deliver(int slot, UnsafeBuffer memory, Frame view, int start, int length, Consumer<Frame> handler) {
        int segmentBytes = prefixBytes == 0 ? 0 : VnetHeader.segmentBytes(memory, start - prefixBytes);
        int tag = (ring.getInt(slot + STATUS) & STATUS_VLAN_STRIPPED) == 0 ? 0 : Ethernet.VLAN_TAG_LENGTH;
        unfinishedWork =
                prefixBytes == 0 || segmentBytes > 0 ? 0 : VnetHeader.unfinishedWork(memory, start - prefixBytes, tag);
        if (tag > 0) {
            restoreVlanTag(slot, memory, start);
        }
        view.moveTo(start - tag, length + tag, ring.getInt(slot + WIRE_LENGTH) + tag);
        if (segmentBytes == 0) {
            handler.accept(view);
            return 1;
        }
        gsoBatches++;
        return segmenter.cut(view, segmentBytes, handler);
    }

    /**
     * The kernel moves a VLAN tag out of the frame and into the slot's header. This puts it back, moving the two MAC
     * addresses into the spare room before the frame.
     */
    private void restoreVlanTag(int slot, UnsafeBuffer memory, int frameStart) {
        int tagStart = frameStart + 2 * MacAddress.LENGTH - Ethernet.VLAN_TAG_LENGTH;
        memory.putBytes(frameStart - Ethernet.VLAN_TAG_LENGTH, memory, frameStart, 2 * MacAddress.LENGTH);
        memory.putShort(tagStart, ring.getShort(slot + VLAN_TYPE), BIG_ENDIAN);
        memory.putShort(tagStart + Short.BYTES, ring.getShort(slot + VLAN_TAG_CONTROL), BIG_ENDIAN);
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
