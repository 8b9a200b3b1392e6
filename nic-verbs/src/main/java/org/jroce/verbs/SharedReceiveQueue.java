package org.jroce.verbs;

import org.jroce.transport.queue.PostRecord;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.core.Srq;

/**
 * Receive requests for many QPs to draw on. Each completes on the receive CQ of the QP that took it. When a QP fails,
 * is reset or is closed, only the one that it was filling is flushed. One thread at a time may post; the other methods
 * are as thread-safe as the device.
 */
public final class SharedReceiveQueue extends Resource {
    final Srq srq;

    private final Poster poster;

    SharedReceiveQueue(Device device, Srq srq) {
        super(device.driver, srq);
        this.srq = srq;
        this.poster = new Poster(device, srq.queue.requests(), "shared receive queue", PostRecord.TYPE_SRQ, srq.number);
        srq.setOwner((type, message) -> device.raise(type, this, message));
    }

    /**
     * Queues room for a message.
     *
     * @throws IllegalStateException if the queue is full, or a region of the request is closed
     */
    public void post(ReceiveRequest request) {
        requireOpen();
        poster.post(request);
    }

    /** Queues several requests, as {@link QueuePair#post(ReceiveRequest...)} does. */
    public void post(ReceiveRequest... chain) {
        requireOpen();
        poster.post(chain);
    }

    /** Asks for one {@link AsyncEvent} when a message next leaves fewer than this many requests. 0 asks for none. */
    public void armLimit(int requests) {
        run(() -> srq.armLimit(requests));
    }

    /**
     * Makes the queue hold {@code depth} requests, and keeps those that are in it. No other thread may post meanwhile.
     *
     * @throws IllegalArgumentException if it holds more than that now, or its limit is higher
     */
    public void resize(int depth) {
        Arguments.range("the receive depth", depth, 1, Limits.QUEUE_DEPTH);
        run(() -> srq.resize(depth));
    }

    /** What an XRC peer gives to {@link SendRequest#sharedReceiveQueue}. */
    public int number() {
        return srq.number;
    }

    /** Closes the queue. If QPs still use it, it goes on working, and closes with the last of them. */
    @Override
    public void close() {
        closeBy(srq::closeWhenUnused);
    }
}
