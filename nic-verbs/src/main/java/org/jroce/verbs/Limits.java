package org.jroce.verbs;

import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.WorkRequest;

/** The most that a {@link Device} takes. A call that asks for more is refused with an exception. */
public final class Limits {
    static final int QUEUE_DEPTH = 1 << 16;
    static final int COMPLETION_QUEUE_DEPTH = 1 << 22;
    static final int READS_AND_ATOMICS = 128;
    static final int EVENTS = 4096;
    static final int BACKLOG = 1024;
    static final long REGION_BYTES = 1L << 40;

    private final int queuePairs;

    Limits(int queuePairs) {
        this.queuePairs = queuePairs;
    }

    public int queuePairs() {
        return queuePairs;
    }

    /** Requests in one send queue, receive queue or shared receive queue. */
    public int queueDepth() {
        return QUEUE_DEPTH;
    }

    public int completionQueueDepth() {
        return COMPLETION_QUEUE_DEPTH;
    }

    /** Buffers in one request. */
    public int buffers() {
        return PostRecord.MAX_ENTRIES;
    }

    public int inlineBytes() {
        return PostRecord.MAX_INLINE_BYTES;
    }

    /** For RC and UC. A datagram holds {@link Device#pathMtu} bytes. A longer message completes with an error. */
    public int messageBytes() {
        return WorkRequest.MAX_MESSAGE_BYTES;
    }

    public long regionBytes() {
        return REGION_BYTES;
    }

    /** READs and atomics in flight on one QP, in each direction. */
    public int readsAndAtomics() {
        return READS_AND_ATOMICS;
    }

    /** Requests waiting in one {@link Listener}. Later ones are dropped, and their senders try again. */
    public int backlog() {
        return BACKLOG;
    }

    /** Asynchronous events waiting to be taken. Later ones are lost, and counted in {@code async_events_lost}. */
    public int events() {
        return EVENTS;
    }
}
