package org.jroce.transport.queue;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.BitUtil;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/**
 * The engine's end of a completion queue. Its records are in the machine's byte order.
 *
 * <pre>
 *  0  u64  the poster's id    16  u32  immediate data
 *  8  u32  QP number          20  u8   status
 * 12  u32  message bytes      21  u8   verb
 *                             22  u16  flags, as in a post
 * 24  u32  the QP that sent a datagram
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

    private static final int TYPE = 1;
    private static final int LENGTH = 28;

    private final RingBuffer ring;
    private final Runnable onOverrun;
    private final AtomicLong solicited = new AtomicLong();
    private volatile boolean overrun;

    /** Holds at least {@code depth} completions. */
    public CompletionRing(int depth, Runnable onOverrun) {
        this.onOverrun = onOverrun;
        int recordBytes = BitUtil.align(RecordDescriptor.HEADER_LENGTH + LENGTH, RecordDescriptor.ALIGNMENT);
        // Agrona keeps room for one more header, and takes no record above an eighth of the ring.
        int bytes = BitUtil.findNextPositivePowerOfTwo(Math.max(depth + 2, 8) * recordBytes);
        this.ring = new OneToOneRingBuffer(
                new UnsafeBuffer(ByteBuffer.allocateDirect(bytes + RingBufferDescriptor.TRAILER_LENGTH)));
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
        int index = ring.tryClaim(TYPE, LENGTH);
        if (index < 0) {
            overrun = true;
            onOverrun.run();
            return false;
        }
        int flags = request.verb().isReceive() && status == Status.SUCCESS ? request.flags() : 0;
        MutableDirectBuffer record = ring.buffer();
        record.putLong(index + ID, request.id());
        record.putInt(index + QPN, qpn);
        record.putInt(index + BYTES, (int) request.lengthBytes());
        record.putInt(index + IMMEDIATE, request.immediate());
        record.putByte(index + STATUS, (byte) status.code());
        record.putByte(index + VERB, (byte) request.verb().code());
        record.putShort(index + FLAGS, (short) flags);
        record.putInt(index + SOURCE_QPN, request.verb().isReceive() ? request.remoteQpn() : 0);
        ring.commit(index);
        if ((flags & PostRecord.FLAG_SOLICITED) != 0 || status != Status.SUCCESS) {
            solicited.setRelease(solicited.getPlain() + 1);
        }
        return true;
    }
}
