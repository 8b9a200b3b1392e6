package org.jroce.linux.packet;

import org.agrona.BitUtil;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.jspecify.annotations.Nullable;

/** Frames waiting to leave in one {@code sendmmsg} call. */
final class SendBatch {
    private static final int SLOTS = 32;
    private static final int SLOT_BYTES = BitUtil.align(Frame.MAX_BYTES, BitUtil.CACHE_LINE_LENGTH);

    /** A full queue drains long before this. A frame refused for longer will never be taken, and blocks the rest. */
    private static final long PATIENCE_NS = 20 * Time.MILLISECOND_NS;

    // struct mmsghdr and struct iovec.
    private static final int MESSAGE_BYTES = 64;
    private static final int MESSAGE_VECTORS = 16;
    private static final int MESSAGE_VECTOR_COUNT = 24;
    private static final int VECTOR_BYTES = 16;
    private static final int VECTOR_LENGTH = 8;

    private final LibC libc = LibC.get();
    private final Descriptor socket;
    private final Struct slots = new Struct(SLOTS * SLOT_BYTES);
    private final Struct messages = new Struct(SLOTS * MESSAGE_BYTES);
    private final Struct vectors = new Struct(SLOTS * VECTOR_BYTES);
    private final Frame frame = new Frame(slots.byteBuffer());
    private Counters discards = new Counters();
    private int committed;
    private int sent;
    private long giveUpNs = Time.NEVER;

    SendBatch(Descriptor socket) {
        this.socket = socket;
        for (int i = 0; i < SLOTS; i++) {
            vectors.putLong(i * VECTOR_BYTES, slots.address() + (long) i * SLOT_BYTES);
            messages.putLong(i * MESSAGE_BYTES + MESSAGE_VECTORS, vectors.address() + (long) i * VECTOR_BYTES);
            messages.putLong(i * MESSAGE_BYTES + MESSAGE_VECTOR_COUNT, 1);
        }
    }

    @Nullable
    Frame claim() {
        return committed < SLOTS ? frame.moveToRoom(committed * SLOT_BYTES, SLOT_BYTES) : null;
    }

    void commit(Frame claimed) {
        vectors.putLong(committed++ * VECTOR_BYTES + VECTOR_LENGTH, claimed.storedLength());
    }

    /** Returns false if the kernel has no room yet for some frames. They stay for the next flush. */
    boolean flush(long nowNs) {
        while (sent < committed) {
            long first = messages.address() + (long) sent * MESSAGE_BYTES;
            int taken = libc.sendmmsg(socket.fd(), first, committed - sent, LibC.MSG_DONTWAIT);
            if (taken > 0) {
                sent += taken;
                giveUpNs = Time.NEVER;
            } else if (discardAfter(Errno.last(), nowNs)) {
                sent++;
            } else {
                return false;
            }
        }
        sent = 0;
        committed = 0;
        return true;
    }

    /** A discard is a loss like any other: the transport sends again, and names this counter if it has to give up. */
    private boolean discardAfter(int errno, long nowNs) {
        giveUpNs = Math.min(giveUpNs, nowNs + PATIENCE_NS);
        Counter reason = switch (errno) {
            case Errno.ENETDOWN, Errno.ENXIO, Errno.ENODEV -> Counter.TX_LINK_DOWN_DISCARDS;
            case Errno.EMSGSIZE -> Counter.TX_OVERSIZE_DISCARDS;
            // The socket's buffer is full of frames that the port will yet send, perhaps after a long pause.
            case Errno.EAGAIN, Errno.EINTR -> null;
            default -> nowNs >= giveUpNs ? Counter.TX_REFUSED_DISCARDS : null;
        };
        if (reason != null) {
            discards.add(reason, 1);
        }
        return reason != null;
    }

    void collectDiscards(Counters into) {
        for (Counter counter : Counter.values()) {
            into.add(counter, discards.get(counter));
        }
        discards = new Counters();
    }
}
