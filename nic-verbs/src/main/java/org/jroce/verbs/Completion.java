package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import org.agrona.DirectBuffer;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.jspecify.annotations.Nullable;

/** A holder that a {@link CompletionQueue} fills in. Use one again and again, and polling makes no garbage. */
public final class Completion {
    private @Nullable QueuePair queuePair;
    private long id;
    private long timeNs;
    private int queuePairNumber;
    private int sourceQueuePairNumber;
    private int length;
    private int immediate;
    private int flags;
    private CompletionStatus status = CompletionStatus.SUCCESS;
    private CompletionKind kind = CompletionKind.SEND;

    /** An empty holder. */
    public Completion() {}

    void load(DirectBuffer record, int index, @Nullable QueuePair source) {
        queuePair = source;
        id = record.getLong(index + CompletionRing.ID);
        timeNs = record.getLong(index + CompletionRing.TIME_NS);
        queuePairNumber = record.getInt(index + CompletionRing.QPN);
        sourceQueuePairNumber = record.getInt(index + CompletionRing.SOURCE_QPN);
        length = record.getInt(index + CompletionRing.BYTES);
        immediate = record.getInt(index + CompletionRing.IMMEDIATE);
        flags = record.getShort(index + CompletionRing.FLAGS);
        status = CompletionStatus.of(record.getByte(index + CompletionRing.STATUS));
        kind = CompletionKind.of(requireNonNull(Verb.of(record.getByte(index + CompletionRing.VERB))));
    }

    /** The id that the request was posted with. */
    public long id() {
        return id;
    }

    public CompletionStatus status() {
        return status;
    }

    public boolean isSuccess() {
        return status == CompletionStatus.SUCCESS;
    }

    public CompletionKind kind() {
        return kind;
    }

    /**
     * The QP that the request belongs to, which may have been closed since. For a request of a shared receive queue it
     * is the QP that received the message.
     *
     * @throws IllegalStateException if no completion queue has filled this holder yet
     */
    public QueuePair queuePair() {
        if (queuePair == null) {
            throw new IllegalStateException("this holder has no completion in it yet");
        }
        return queuePair;
    }

    /** The object that the application gave to {@link QueuePair#setContext}, or null. */
    public @Nullable Object context() {
        return queuePair().context();
    }

    public int queuePairNumber() {
        return queuePairNumber;
    }

    /** For a datagram received, the QP that sent it. {@link GlobalRouteHeader#source} gives its host. */
    public int sourceQueuePairNumber() {
        return sourceQueuePairNumber;
    }

    /** Whether the sender asked for {@link SendRequest#solicited}. */
    public boolean isSolicited() {
        return (flags & PostRecord.FLAG_SOLICITED) != 0;
    }

    /** The bytes in the message, and for a datagram received its 40-byte header too. Meaningful only after success. */
    public int length() {
        return length;
    }

    public boolean hasImmediate() {
        return (flags & PostRecord.FLAG_IMMEDIATE) != 0;
    }

    /** The immediate data, which travels most significant byte first. */
    public int immediate() {
        return hasInvalidatedKey() ? 0 : immediate;
    }

    /** Whether the peer's SEND invalidated a window, whose key {@link #invalidatedKey} then gives. */
    public boolean hasInvalidatedKey() {
        return (flags & PostRecord.FLAG_INVALIDATE) != 0;
    }

    public int invalidatedKey() {
        return hasInvalidatedKey() ? immediate : 0;
    }

    /** When the device wrote the completion, as {@link System#nanoTime} tells it. 0 without timestamps. */
    public long timestampNanos() {
        return timeNs;
    }

    @Override
    public String toString() {
        return kind + " " + id + " of " + length + " bytes: " + status;
    }
}
