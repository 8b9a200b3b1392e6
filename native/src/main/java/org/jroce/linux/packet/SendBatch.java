package org.jroce.linux.packet;

import org.agrona.BitUtil;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.GsoBatch;
import org.jroce.core.wire.GsoSegmenter;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Frames waiting to leave in one {@code sendmmsg} call. With offload, they are joined into GSO batches where possible.
 */
final class SendBatch {
    static final int MAX_PACKETS = GsoBatch.MAX_PACKETS;

    private static final int ROOM_BYTES =
            BitUtil.align(VnetHeader.LENGTH + Frame.ROOM_BYTES, BitUtil.CACHE_LINE_LENGTH);

    /** A full queue drains much sooner. A frame that is refused for this long is dropped, since it blocks the rest. */
    private static final long SEND_TIMEOUT_NS = 20 * Time.MILLISECOND_NS;

    // struct mmsghdr and struct iovec.
    private static final int MESSAGE_BYTES = 64;
    private static final int MESSAGE_ADDRESS_LENGTH = 8;
    private static final int MESSAGE_VECTORS = 16;
    private static final int MESSAGE_VECTOR_COUNT = 24;
    private static final int VECTOR_BYTES = 16;
    private static final int VECTOR_LENGTH = 8;

    private final LibC libc = LibC.get();
    private final Descriptor socket;
    private final int prefixBytes;
    private final Struct memory = new Struct((MAX_PACKETS + 1) * ROOM_BYTES);
    private final Struct messages = new Struct(MAX_PACKETS * MESSAGE_BYTES);
    private final Struct vectors = new Struct(MAX_PACKETS * VECTOR_BYTES);
    private final Frame frame = new Frame(memory.byteBuffer());
    private final GsoBatch gsoBatch = new GsoBatch(memory);
    private final Counters counters = new Counters();
    /** Held here, because the kernel reads it at each send. */
    private @Nullable Struct destination;

    private boolean usesGso;
    private volatile int refusal;

    /** Where the last message begins, and where the next will. */
    private int lastOffset;

    private int nextOffset;

    /** Where the frame last claimed is built. */
    private int roomOffset;

    private int packets;
    private int committed;
    private int sent;
    private long giveUpNs = Time.NEVER;

    /** @param hasVnetHeader whether the socket wants one before each frame, as it must for offload */
    SendBatch(Descriptor socket, boolean hasVnetHeader, boolean offload) {
        this.socket = socket;
        this.prefixBytes = hasVnetHeader ? VnetHeader.LENGTH : 0;
        this.usesGso = offload && hasVnetHeader;
        for (int i = 0; i < MAX_PACKETS; i++) {
            messages.putLong(i * MESSAGE_BYTES + MESSAGE_VECTORS, vectors.address() + (long) i * VECTOR_BYTES);
            messages.putLong(i * MESSAGE_BYTES + MESSAGE_VECTOR_COUNT, 1);
        }
    }

    /** Names the interface, for a socket that is bound to none. Null is for one that is. */
    void sendTo(@Nullable Struct address) {
        destination = address;
        for (int i = 0; i < MAX_PACKETS; i++) {
            messages.putLong(i * MESSAGE_BYTES, address == null ? 0 : address.address());
            messages.putInt(i * MESSAGE_BYTES + MESSAGE_ADDRESS_LENGTH, address == null ? 0 : address.capacity());
        }
    }

    boolean usesGso() {
        return usesGso;
    }

    /** The error with which the kernel refused a GSO batch, or 0. */
    int refusal() {
        return refusal;
    }

    @Nullable
    Frame claim() {
        if (packets == MAX_PACKETS) {
            return null;
        }
        roomOffset = gsoBatch.roomForNext(nextOffset + prefixBytes);
        return frame.moveToRoom(roomOffset, Frame.ROOM_BYTES);
    }

    void commit(Frame claimed) {
        int start = nextOffset + prefixBytes;
        int length = claimed.storedLength();
        packets++;
        if (usesGso && committed > 0 && gsoBatch.tryAppend(roomOffset, length)) {
            length = gsoBatch.length();
        } else {
            if (roomOffset != start) {
                memory.putBytes(start, memory, roomOffset, length);
            }
            beginMessage(start, length);
        }
        vectors.putLong((committed - 1) * VECTOR_BYTES + VECTOR_LENGTH, prefixBytes + length);
        nextOffset = BitUtil.align(lastOffset + prefixBytes + length, BitUtil.CACHE_LINE_LENGTH);
    }

    private void beginMessage(int start, int length) {
        closeGsoBatch();
        if (usesGso) {
            gsoBatch.begin(start, length);
        }
        if (prefixBytes > 0) {
            VnetHeader.writePlain(memory, nextOffset, length);
        }
        lastOffset = nextOffset;
        vectors.putLong(committed++ * VECTOR_BYTES, memory.address() + lastOffset);
    }

    private void closeGsoBatch() {
        if (gsoBatch.close()) {
            VnetHeader.write(memory, lastOffset, gsoBatch);
            counters.add(Counter.OFFLOAD_TX_TRAINS, 1);
        }
    }

    /** Returns false if the kernel has no room yet for some frames. They stay for the next flush. */
    boolean flush(long nowNs) {
        closeGsoBatch();
        while (sent < committed) {
            long first = messages.address() + (long) sent * MESSAGE_BYTES;
            int taken = libc.sendmmsg(socket.fd(), first, committed - sent, LibC.MSG_DONTWAIT);
            if (taken > 0) {
                sent += taken;
                giveUpNs = Time.NEVER;
            } else if (giveUpOn(Errno.last(), nowNs)) {
                sent++;
            } else {
                return false;
            }
        }
        sent = 0;
        committed = 0;
        packets = 0;
        nextOffset = 0;
        return true;
    }

    /** A discard is a loss like any other: the transport sends again, and names this counter if it has to give up. */
    private boolean giveUpOn(int errno, long nowNs) {
        giveUpNs = Math.min(giveUpNs, nowNs + SEND_TIMEOUT_NS);
        Counter reason = switch (errno) {
            case Errno.ENETDOWN, Errno.ENXIO, Errno.ENODEV -> Counter.TX_LINK_DOWN_DISCARDS;
            case Errno.EMSGSIZE -> Counter.TX_OVERSIZE_DISCARDS;
            // The socket's buffer is full of frames that the port will yet send, perhaps after a long pause.
            case Errno.EAGAIN, Errno.EINTR -> null;
            default -> errno == Errno.EINVAL || nowNs >= giveUpNs ? Counter.TX_REFUSED_DISCARDS : null;
        };
        if (reason != null && (reason == Counter.TX_LINK_DOWN_DISCARDS || !sendSinglyIfGsoBatch(errno))) {
            counters.add(reason, 1);
        }
        return reason != null;
    }

    /** The kernel will not take the next message. If that is a GSO batch, its packets are sent one by one. */
    private boolean sendSinglyIfGsoBatch(int errno) {
        int offset = (int) (vectors.getLong(sent * VECTOR_BYTES) - memory.address());
        int length = (int) vectors.getLong(sent * VECTOR_BYTES + VECTOR_LENGTH) - prefixBytes;
        int segmentBytes = prefixBytes == 0 ? 0 : VnetHeader.segmentBytes(memory, offset);
        if (segmentBytes == 0) {
            return false;
        }
        int singleOffset = MAX_PACKETS * ROOM_BYTES;
        new GsoSegmenter().cut(frame.moveTo(offset + prefixBytes, length, length), segmentBytes, single -> {
            int bytes = single.storedLength();
            VnetHeader.writePlain(memory, singleOffset, bytes);
            memory.putBytes(singleOffset + prefixBytes, single.bytes(), 0, bytes);
            if (!sendOne(singleOffset, prefixBytes + bytes)) {
                counters.add(
                        Errno.last() == Errno.EMSGSIZE ? Counter.TX_OVERSIZE_DISCARDS : Counter.TX_REFUSED_DISCARDS, 1);
            } else {
                // The kernel takes single packets but refused the batch, so offload is turned off.
                usesGso = false;
                refusal = errno;
            }
        });
        return true;
    }

    private boolean sendOne(int offset, int length) {
        long address = destination == null ? 0 : destination.address();
        int addressLength = destination == null ? 0 : destination.capacity();
        return libc.sendto(socket.fd(), memory.address() + offset, length, LibC.MSG_DONTWAIT, address, addressLength, 0)
                >= 0;
    }

    void collectCounters(Counters into) {
        into.addAll(counters);
        counters.clear();
    }
}
