package org.jroce.verbs.internal.core;

import org.jroce.transport.memory.Domain;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.ReceiveQueue;

/** A shared receive queue. */
public final class Srq extends VerbsObject {
    public final Pd pd;
    public final ReceiveQueue queue;
    /** A work request names the queue by this number. */
    public final int number;

    private final int depth;
    private int limit;

    public Srq(Pd pd, QueueShape shape) {
        super("shared receive queue");
        this.pd = pd;
        this.depth = shape.depth();
        this.queue = new ReceiveQueue(shape, new Domain(pd.context.engine.regions(), pd.number));
        this.number = pd.context.engine.sharedReceiveQueues().add(queue);
        use(pd);
    }

    /** 0 once the limit has been reached. */
    public int limit() {
        return limit;
    }

    /** Asks for one event when a message next leaves fewer than this many requests. */
    public void armLimit(long requests) {
        limit = Arguments.range("the limit", requests, 0, depth);
        queue.armLimit(limit, () -> {
            limit = 0;
            raise(EventType.SRQ_LIMIT_REACHED, "fewer than " + requests + " receive requests are left");
        });
    }

    @Override
    protected void release() {
        pd.context.engine.sharedReceiveQueues().remove(number);
    }
}
