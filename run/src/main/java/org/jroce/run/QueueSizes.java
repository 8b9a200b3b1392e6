package org.jroce.run;

import org.agrona.BitUtil;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.WorkRequest;

/** The sizes of work queues that a program may ask for, and what they cost. */
final class QueueSizes {
    /** A {@link WorkRequest} with no scatter entries, about. */
    private static final int REQUEST_BYTES = 160;

    private QueueSizes() {}

    /** The kind is "send", "recv" or "srq". */
    static QueueShape check(Requests.QueueCapacity wanted, String kind) {
        ErrnoException.checkProbe(
                wanted.maxInlineBytes() <= PostRecord.MAX_INLINE_BYTES,
                Errno.EINVAL,
                "max_inline_data must be from 0 to " + PostRecord.MAX_INLINE_BYTES + ", not "
                        + wanted.maxInlineBytes());
        return new QueueShape(
                ErrnoException.upTo("max_" + kind + "_wr", wanted.depth(), SharedDevice.MAX_QUEUE_DEPTH),
                ErrnoException.upTo("max_" + kind + "_sge", wanted.maxEntries(), PostRecord.MAX_ENTRIES),
                ErrnoException.upTo("max_inline_data", wanted.maxInlineBytes(), PostRecord.MAX_INLINE_BYTES));
    }

    static long heapBytes(QueueShape shape) {
        long eachBytes =
                REQUEST_BYTES + (long) shape.maxScatterEntries() * PostRecord.ENTRY_LENGTH + shape.maxInlineBytes();
        return eachBytes * BitUtil.findNextPositivePowerOfTwo(shape.depth());
    }
}
