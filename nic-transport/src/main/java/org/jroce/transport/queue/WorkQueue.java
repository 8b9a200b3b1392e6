package org.jroce.transport.queue;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/** A send or receive queue. Requests are numbered from 0 as they are posted, and leave from the head in that order. */
public final class WorkQueue {
    /** A power of two of them, so that finding one takes no division. */
    private WorkRequest[] slots = {};

    private final QueueShape shape;
    private int depth;
    private final AtomicLong retired = new AtomicLong();
    private LongConsumer publishRetired = retired::setRelease;
    private long head;
    private long tail;
    private long discardedPosts;

    /** The first request that must not begin, because the QP is in state SQD. */
    private long firstHeld = Long.MAX_VALUE;

    public WorkQueue(QueueShape shape) {
        this.shape = shape;
        resize(shape.depth());
    }

    /** Keeps the requests that are queued, for which the new depth must have room. */
    public void resize(int newDepth) {
        WorkRequest[] next = new WorkRequest[newDepth == 0 ? 0 : BitUtil.findNextPositivePowerOfTwo(newDepth)];
        for (long number = head; number < head + next.length; number++) {
            next[(int) number & (next.length - 1)] = number < tail ? get(number) : new WorkRequest(shape);
        }
        slots = next;
        depth = newDepth;
    }

    public int depth() {
        return depth;
    }

    public int maxScatterEntries() {
        return shape.maxScatterEntries();
    }

    public int maxInlineBytes() {
        return shape.maxInlineBytes();
    }

    public void holdFrom(long number) {
        firstHeld = number;
    }

    public void release() {
        firstHeld = Long.MAX_VALUE;
    }

    /** Whether the request with this number has been posted, and is not held. */
    public boolean isReady(long number) {
        return number < tail && number < firstHeld;
    }

    /** Copies a {@link PostRecord} in; false if the queue is full or the record too large for it. */
    public boolean add(Verb verb, DirectBuffer record, int index, int length) {
        if (tail - head == depth || !get(tail).load(verb, record, index, length)) {
            return false;
        }
        tail++;
        return true;
    }

    /** Gives a poster back the place that it has counted for a request that was never added. */
    public void discardPost() {
        discardedPosts++;
        publish();
    }

    private void publish() {
        publishRetired.accept(head + discardedPosts);
    }

    public boolean isEmpty() {
        return head == tail;
    }

    public int size() {
        return (int) (tail - head);
    }

    public long head() {
        return head;
    }

    public long tail() {
        return tail;
    }

    public WorkRequest get(long number) {
        return slots[(int) number & (slots.length - 1)];
    }

    public WorkRequest oldest() {
        return get(head);
    }

    /** The request stays readable until the next {@link #add}. */
    public WorkRequest removeOldest() {
        WorkRequest oldest = oldest();
        head++;
        publish();
        return oldest;
    }

    public void discardAll() {
        head = tail;
        publish();
    }

    /** How many requests have left the queue. Any thread may ask, to learn whether there is room to post. */
    public long retired() {
        return retired.getAcquire();
    }

    /** For a poster in another process, who cannot ask {@link #retired}. */
    public void publishRetiredTo(LongConsumer poster) {
        publishRetired = poster;
    }

    @Override
    public String toString() {
        return LongStream.range(head, tail).mapToObj(this::get).toList().toString();
    }
}
