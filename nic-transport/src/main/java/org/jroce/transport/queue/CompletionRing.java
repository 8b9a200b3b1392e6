package org.jroce.transport.queue;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.BitUtil;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/**
 * The engine's end of a completion queue. Its records are in the machine's byte order.
 *
 * <pre>
 *  0  u64  the poster's id    16  u32  immediate data, or the R_Key invalidated
 *  8  u32  QP number          20  u8   status
 * 12  u32  message bytes      21  u8   verb
 *                             22  u16  flags, as in a post
 * 24  u32  the QP that sent a datagram
 * 32  u64  the time in nanoseconds, if the queue has a clock
 * </pre>
 */
public final class CompletionRing {
    public static final int ID = 0;
    public static final int QPN = 8;
    public static final int BYTES = 12;
    public static final int IMMEDIATE = 16;
    public static final int STATUS = 20;
    public static final int VERB = 21;
    public static final int FLAGS = 22;
    public static final int SOURCE_QPN = 24;
    public static final int TIME_NS = 32;

    private static final int TYPE = 1;
    private static final int LENGTH = 40;

    private RingBuffer ring;
    private NanoClock clock = () -> 0;
    private final Runnable onOverrun;
    private CqEventHandler listener = qpn -> {};
    private final AtomicLong solicited = new AtomicLong();
    private volatile boolean overrun;

    /** Stands for the application's end, on the engine's thread. */
    @FunctionalInterface
    public interface CqEventHandler {

        /** Comes before the application can see the completion, and so take back its buffers. */
        void beforeCompletion(int qpn);

        /** @param isSolicited true for a failure too */
        default void afterCompletion(boolean isSolicited) {}
    }

    /** Holds at least {@code depth} completions. */
    public CompletionRing(int depth, Runnable onOverrun) {
        this(allocate(depth), onOverrun);
    }

    public CompletionRing(AtomicBuffer memory, Runnable onOverrun) {
        this.onOverrun = onOverrun;
        this.ring = new OneToOneRingBuffer(memory);
    }

    public static AtomicBuffer allocate(int depth) {
        return new UnsafeBuffer(ByteBuffer.allocateDirect(bytesFor(depth)));
    }

    public void setListener(CqEventHandler listener) {
        this.listener = listener;
    }

    /** Reading a clock takes time, so a queue has none until it is given one. */
    public void stampWith(NanoClock clock) {
        this.clock = clock;
    }

    /**
     * Moves the completions into other memory, and goes on there. The application must not poll meanwhile.
     *
     * @throws IllegalArgumentException if more than {@code depth} are waiting; the queue then stays as it is
     */
    public void moveTo(AtomicBuffer memory, int depth) {
        RingBuffer next = new OneToOneRingBuffer(memory);
        AtomicBuffer records = ring.buffer();
        long head = ring.consumerPosition();
        int waiting = 0;
        // The ring may be another process's to damage, so no length or position in it is trusted.
        for (long at = 0; at < Math.min(ring.producerPosition() - head, ring.capacity()); ) {
            int index = (int) (head + at) & (ring.capacity() - RecordDescriptor.ALIGNMENT);
            if (records.getInt(RecordDescriptor.typeOffset(index)) == TYPE) {
                if (++waiting > depth) {
                    throw new IllegalArgumentException("more than " + depth + " completions are waiting in the queue");
                }
                next.write(TYPE, records, RecordDescriptor.encodedMsgOffset(index), LENGTH);
            }
            at += BitUtil.align(Math.max(1L, records.getInt(index)), RecordDescriptor.ALIGNMENT);
        }
        ring = next;
    }

    /** The memory that a ring of this depth needs, with Agrona's trailer. */
    public static int bytesFor(int depth) {
        int recordBytes = BitUtil.align(RecordDescriptor.HEADER_LENGTH + LENGTH, RecordDescriptor.ALIGNMENT);
        // Agrona keeps room for one more header, and takes no record above an eighth of the ring.
        return BitUtil.findNextPositivePowerOfTwo(Math.max(depth + 2, 8) * recordBytes)
                + RingBufferDescriptor.TRAILER_LENGTH;
    }

    /** A bound on how many completions the ring holds. */
    public int maxCompletions() {
        return ring.capacity() / (RecordDescriptor.HEADER_LENGTH + LENGTH);
    }

    /** The application's end. */
    public RingBuffer ring() {
        return ring;
    }

    /** Once a completion has been lost the queue takes no more, so that what it holds has no gap. */
    public boolean isOverrun() {
        return overrun;
    }

    /** How many completions so far were solicited or failed: those that wake a thread that waits only for such. */
    public long solicitedCount() {
        return solicited.getAcquire();
    }

    /** Returns false if there was no room. */
    public boolean offer(int qpn, WorkRequest request, Status status) {
        if (overrun) {
            return false;
        }
        int flags = request.verb().isReceive() && status == Status.SUCCESS ? request.flags() : 0;
        listener.beforeCompletion(qpn);
        if (!tryWrite(qpn, request, status, flags)) {
            overrun = true;
            onOverrun.run();
            return false;
        }
        boolean isSolicited = (flags & PostRecord.FLAG_SOLICITED) != 0 || status != Status.SUCCESS;
        if (isSolicited) {
            solicited.setRelease(solicited.getPlain() + 1);
        }
        listener.afterCompletion(isSolicited);
        return true;
    }

    private boolean tryWrite(int qpn, WorkRequest request, Status status, int flags) {
        try {
            return write(qpn, request, status, flags);
        } catch (IndexOutOfBoundsException | IllegalStateException e) {
            return false; // The ring is shared with another process, which has damaged it.
        }
    }

    private boolean write(int qpn, WorkRequest request, Status status, int flags) {
        int index = ring.tryClaim(TYPE, LENGTH);
        if (index < 0) {
            return false;
        }
        MutableDirectBuffer record = ring.buffer();
        record.putLong(index + ID, request.id());
        record.putInt(index + QPN, qpn);
        record.putInt(index + BYTES, (int) request.lengthBytes());
        record.putInt(index + IMMEDIATE, request.immediate());
        record.putByte(index + STATUS, (byte) status.code());
        record.putByte(index + VERB, (byte) request.verb().code());
        record.putShort(index + FLAGS, (short) flags);
        record.putInt(index + SOURCE_QPN, request.verb().isReceive() ? request.remoteQpn() : 0);
        record.putLong(index + TIME_NS, clock.nanoTime());
        ring.commit(index);
        return true;
    }
}
