package org.jroce.run;

import java.util.BitSet;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.ControlledMessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jroce.linux.process.SharedMemory;
import org.jroce.linux.sys.Descriptor;
import org.jroce.transport.queue.PostRecord;

/**
 * The memory through which one program posts. The program may write anything here at any time, so each record is copied
 * out before it is looked at, and all else is only ever written.
 *
 * <pre>
 * 0          an Agrona ring of PostRecords, and its trailer
 * ASLEEP     u32  1 while the engine wants the doorbell rung
 * HEARTBEAT  u64  changes with every pass of the engine
 * SLOTS      32 bytes for each QP or SRQ: u64 sends retired, u64 receives retired, u32 state
 * </pre>
 */
final class PostRing implements AutoCloseable {
    static final int RING_BYTES = 1 << 18;
    static final int ASLEEP = RING_BYTES + 1024;
    static final int HEARTBEAT = ASLEEP + 128;
    static final int SLOTS = RING_BYTES + 4096;
    static final int SLOT_BYTES = 32;
    static final int SLOT_COUNT = 1 << 17;

    private static final int SENDS_RETIRED = 0;
    private static final int RECEIVES_RETIRED = 8;
    private static final int STATE = 16;

    private final SharedMemory memory = new SharedMemory(SLOTS + SLOT_COUNT * SLOT_BYTES);
    private final UnsafeBuffer shared = memory.bytes();
    private final RingBuffer ring =
            new OneToOneRingBuffer(new UnsafeBuffer(shared, 0, RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH));
    private final UnsafeBuffer copy =
            new UnsafeBuffer(new byte[PostRecord.HEADER_LENGTH + PostRecord.MAX_INLINE_BYTES]);
    private final BitSet slotsInUse = new BitSet();
    private final ControlledMessageHandler reader = this::onRecord;
    private final Taker taker;
    private long heartbeat;
    private boolean isDamaged;

    /** Takes a record that can no longer change. */
    interface Taker {
        void onPost(int type, DirectBuffer record, int length);
    }

    /** Where a poster learns whether its queue has room, and what it may post. */
    final class Slot implements AutoCloseable {
        final int number = slotsInUse.nextClearBit(0);

        Slot() {
            slotsInUse.set(number);
            shared.setMemory(at(0), SLOT_BYTES, (byte) 0);
        }

        void publishSends(long retired) {
            shared.putLongRelease(at(SENDS_RETIRED), retired);
        }

        void publishReceives(long retired) {
            shared.putLongRelease(at(RECEIVES_RETIRED), retired);
        }

        void publishState(int code) {
            shared.putIntRelease(at(STATE), code);
        }

        private int at(int field) {
            return SLOTS + number * SLOT_BYTES + field;
        }

        @Override
        public void close() {
            slotsInUse.clear(number);
        }
    }

    PostRing(Taker taker) {
        this.taker = taker;
    }

    Descriptor file() {
        return memory.file();
    }

    /** Once this is true, nothing more is taken. */
    boolean isDamaged() {
        return isDamaged;
    }

    /** Takes what lies before the end of the ring. */
    int take() {
        if (isDamaged) {
            return 0;
        }
        try {
            return ring.controlledRead(reader);
        } catch (IndexOutOfBoundsException e) {
            isDamaged = true; // A length or a position led out of the ring.
            return 0;
        }
    }

    private ControlledMessageHandler.Action onRecord(int type, DirectBuffer buffer, int index, int length) {
        isDamaged = (type != PostRecord.TYPE_QP && type != PostRecord.TYPE_SRQ)
                || length < PostRecord.HEADER_LENGTH
                || length > copy.capacity();
        if (isDamaged) {
            return ControlledMessageHandler.Action.BREAK;
        }
        copy.putBytes(0, buffer, index, length);
        taker.onPost(type, copy, length);
        return ControlledMessageHandler.Action.CONTINUE;
    }

    void beat() {
        shared.putLongRelease(HEARTBEAT, ++heartbeat);
    }

    /** A full fence follows: either we then see a post, or its poster sees this. */
    void wantDoorbell(boolean wanted) {
        shared.putIntVolatile(ASLEEP, wanted ? 1 : 0);
    }

    @Override
    public void close() {
        memory.close();
    }
}
