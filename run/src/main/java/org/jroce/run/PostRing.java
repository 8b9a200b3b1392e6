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
import org.jroce.linux.sys.Struct;
import org.jroce.transport.queue.PostRecord;

/**
 * The shared memory through which one program posts work requests. The program may overwrite this memory at any time.
 * The service therefore copies each record out before it checks the record, and never reads the fields after the ring.
 *
 * <pre>
 * 0          an Agrona ring of PostRecords, and its trailer
 * ASLEEP     u32  1 while the engine sleeps, so that a post must ring the doorbell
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

    static final int SENDS_RETIRED = 0;
    static final int RECEIVES_RETIRED = 8;
    static final int STATE = 16;

    private final SharedMemory memory = new SharedMemory(SLOTS + SLOT_COUNT * SLOT_BYTES);
    private final UnsafeBuffer shared = memory.bytes();
    private final RingBuffer ring =
            new OneToOneRingBuffer(new UnsafeBuffer(shared, 0, RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH));
    private final UnsafeBuffer copy = new Struct(PostRecord.HEADER_LENGTH + PostRecord.MAX_INLINE_BYTES);
    private final BitSet slotsInUse = new BitSet();
    private final ControlledMessageHandler reader = this::onRecord;
    private final PostHandler handler;
    private long heartbeat;
    private boolean isDamaged;

    /** Receives a private copy of each record, which the program cannot change. */
    interface PostHandler {
        void onPost(int type, DirectBuffer record, int length);
    }

    /** The counters and the state of one queue. The library reads them to check a post without calling the service. */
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

    PostRing(PostHandler handler) {
        this.handler = handler;
    }

    Descriptor file() {
        return memory.file();
    }

    /** Posts to a QP as the C library does. The caller leaves room. */
    void put(DirectBuffer record, int length) {
        ring.write(PostRecord.TYPE_QP, record, 0, length);
    }

    /** Whether the program has corrupted the ring. No more records are read after that. */
    boolean isDamaged() {
        return isDamaged;
    }

    /** Reads the records up to the point where the ring wraps around, and returns their number. */
    int take() {
        if (isDamaged) {
            return 0;
        }
        try {
            return ring.controlledRead(reader);
        } catch (IndexOutOfBoundsException e) {
            isDamaged = true; // A corrupt length or position pointed outside the ring.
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
        handler.onPost(type, copy, length);
        return ControlledMessageHandler.Action.CONTINUE;
    }

    void beat() {
        shared.putLongRelease(HEARTBEAT, ++heartbeat);
    }

    /**
     * The volatile write is a full fence, so no post is missed: either the engine's next read finds the post, or the
     * program sees this flag and rings the doorbell.
     */
    void wantDoorbell(boolean wanted) {
        shared.putIntVolatile(ASLEEP, wanted ? 1 : 0);
    }

    @Override
    public void close() {
        memory.close();
    }
}
