package org.jroce.linux.xdp;

import static org.jroce.linux.xdp.XdpSocket.CHUNK_BYTES;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jspecify.annotations.Nullable;

/** The sending half of an AF_XDP socket. A frame is built in a slot of two chunks, since the longest needs both. */
final class XdpSender {
    private static final int SLOTS = 256;
    private static final int SLOT_BYTES = 2 * CHUNK_BYTES;

    static final int CHUNKS = 2 * SLOTS;

    private final LibC libc = LibC.get();
    private final Descriptor socket;
    private final XdpRing tx;
    private final XdpRing completions;
    private final Frame frame;
    private final Counters counters = new Counters();

    /** A stack, so that the slots in use stay in the processor's cache. */
    private final int[] freeSlots = new int[SLOTS];

    private final int[] unsentChunksOfSlot = new int[SLOTS];
    private int freeSlotCount = SLOTS;
    private int committed;
    private int completed;

    XdpSender(Descriptor socket, ByteBuffer umem, XdpRing tx, XdpRing completions) {
        this.socket = socket;
        this.tx = tx;
        this.completions = completions;
        this.frame = new Frame(umem);
        Arrays.setAll(freeSlots, slot -> slot);
    }

    @Nullable
    Frame claim() {
        return freeSlotCount == 0
                ? null
                : frame.moveToRoom(freeSlots[freeSlotCount - 1] * SLOT_BYTES, Frame.ROOM_BYTES);
    }

    void commit(int length) {
        int slot = freeSlots[--freeSlotCount];
        boolean needsBothChunks = length > CHUNK_BYTES;
        tx.put(committed++, slot * SLOT_BYTES, Math.min(length, CHUNK_BYTES), needsBothChunks);
        if (needsBothChunks) {
            tx.put(committed++, slot * SLOT_BYTES + CHUNK_BYTES, length - CHUNK_BYTES, false);
        }
        unsentChunksOfSlot[slot] = needsBothChunks ? 2 : 1;
        counters.add(Counter.XDP_TX_FRAMES, 1);
    }

    /** Returns false if the driver has no room yet for some frames. They stay for the next flush. */
    boolean flush() {
        if (committed == completed) {
            return true;
        }
        tx.produceUpTo(committed);
        boolean isTaken = tx.consumed() == committed || tellKernel();
        takeCompletions();
        return isTaken && freeSlotCount > 0;
    }

    /** With zero-copy this only wakes the driver. Otherwise each call sends some frames, and stops at a dropped one. */
    private boolean tellKernel() {
        while (true) {
            int before = tx.consumed();
            if (libc.send(socket.fd(), 0, 0, LibC.MSG_DONTWAIT) >= 0) {
                return true;
            }
            int errno = Errno.last();
            if (tx.consumed() == before) {
                return errno == Errno.ENETDOWN || errno == Errno.ENXIO; // Trying again would not help then.
            }
            if (errno != Errno.EAGAIN) {
                counters.add(Counter.TX_REFUSED_DISCARDS, 1);
            }
        }
    }

    private void takeCompletions() {
        for (int end = completions.produced(); completed != end; completed++) {
            int slot = completions.address(completed) / SLOT_BYTES;
            if (--unsentChunksOfSlot[slot] == 0) {
                freeSlots[freeSlotCount++] = slot;
            }
        }
        completions.consumeUpTo(completed);
    }

    void collectCounters(Counters into) {
        into.addAll(counters);
        counters.clear();
    }
}
