package org.jroce.linux.xdp;

import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** One of the four rings that an AF_XDP socket shares with the kernel. Its positions only grow, and wrap at 2^32. */
final class XdpRing implements AutoCloseable {
    private static final int XDP_MMAP_OFFSETS = 1;

    /** A {@code struct xdp_ring_offset}. The kernel gives one for each ring, in the order of {@link RingType}. */
    private static final int OFFSETS_BYTES = 32;

    // struct xdp_desc. An entry of the fill and completion rings is the address alone.
    private static final int LENGTH = 8;
    private static final int OPTIONS = 12;
    private static final int XDP_PKT_CONTD = 1;

    enum RingType {
        /** Frames that have arrived. */
        RX(2, 0, 16, 0),
        /** Frames to send. */
        TX(3, 0x8000_0000L, 16, 1),
        /** Empty chunks for the kernel to receive into. */
        FILL(5, 0x1_0000_0000L, 8, 2),
        /** Chunks that the kernel has sent. */
        COMPLETION(6, 0x1_8000_0000L, 8, 3);

        private final int socketOption;
        private final long mmapOffset;
        private final int entryBytes;
        private final int placeInOffsets;

        RingType(int socketOption, long mmapOffset, int entryBytes, int placeInOffsets) {
            this.socketOption = socketOption;
            this.mmapOffset = mmapOffset;
            this.entryBytes = entryBytes;
            this.placeInOffsets = placeInOffsets;
        }
    }

    private final UnsafeBuffer memory;
    private final int producerOffset;
    private final int consumerOffset;
    private final int entriesOffset;
    private final int entryBytes;
    private final int mask;

    /** @param entries a power of two */
    XdpRing(Descriptor socket, RingType kind, int entries) {
        String action = "set up the rings of an AF_XDP socket";
        socket.set(XdpSocket.SOL_XDP, kind.socketOption, Struct.ofInts(entries), action);
        Struct offsets = new Struct(RingType.values().length * OFFSETS_BYTES);
        Errno.check(socket.tryGet(XdpSocket.SOL_XDP, XDP_MMAP_OFFSETS, offsets) ? 0 : -1, action);
        int at = kind.placeInOffsets * OFFSETS_BYTES;
        this.producerOffset = (int) offsets.getLong(at);
        this.consumerOffset = (int) offsets.getLong(at + 8);
        this.entriesOffset = (int) offsets.getLong(at + 16);
        this.entryBytes = kind.entryBytes;
        this.mask = entries - 1;
        int bytes = entriesOffset + entries * entryBytes;
        long address =
                LibC.get().mmap(0, bytes, LibC.PROT_READ_WRITE, LibC.MAP_SHARED, socket.fd(), kind.mmapOffset, 0);
        this.memory = new UnsafeBuffer(Errno.check(address, action), bytes);
    }

    int produced() {
        return memory.getIntVolatile(producerOffset);
    }

    void produceUpTo(int position) {
        memory.putIntRelease(producerOffset, position);
    }

    int consumed() {
        return memory.getIntVolatile(consumerOffset);
    }

    void consumeUpTo(int position) {
        memory.putIntRelease(consumerOffset, position);
    }

    /** An offset in the UMEM. */
    int address(int position) {
        return (int) memory.getLong(entry(position));
    }

    int length(int position) {
        return memory.getInt(entry(position) + LENGTH);
    }

    /** Whether the frame goes on in the next entry. */
    boolean isContinued(int position) {
        return (memory.getInt(entry(position) + OPTIONS) & XDP_PKT_CONTD) != 0;
    }

    void put(int position, int address) {
        memory.putLong(entry(position), address);
    }

    void put(int position, int address, int length, boolean isContinued) {
        put(position, address);
        memory.putInt(entry(position) + LENGTH, length);
        memory.putInt(entry(position) + OPTIONS, isContinued ? XDP_PKT_CONTD : 0);
    }

    private int entry(int position) {
        return entriesOffset + (position & mask) * entryBytes;
    }

    @Override
    public void close() {
        LibC.get().munmap(memory.addressOffset(), memory.capacity());
    }
}
