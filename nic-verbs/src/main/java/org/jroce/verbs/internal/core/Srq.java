package org.jroce.verbs.internal.core;

import org.jroce.transport.memory.Domain;
import org.jroce.transport.qp.RequestTarget;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.ReceiveQueue;
import org.jspecify.annotations.Nullable;

/** A shared receive queue. */
public final class Srq extends VerbsObject {
    public final Pd pd;
    public final ReceiveQueue queue;
    /** A work request names the queue by this number. */
    public final int number;

    private final @Nullable Xrcd xrcd;
    private int limit;

    public Srq(Pd pd, QueueShape shape) {
        this(pd, shape, null);
    }

    private Srq(Pd pd, QueueShape shape, @Nullable Xrcd xrcd) {
        super("shared receive queue");
        this.pd = pd;
        this.xrcd = xrcd;
        this.queue = new ReceiveQueue(shape, new Domain(pd.context.engine.regions(), pd.number));
        this.number = pd.context.engine.sharedReceiveQueues().add(queue);
        use(pd, xrcd);
    }

    /** A queue that XRC requests name by its number. It has its own CQ, since it belongs to no QP. */
    public static Srq inXrcDomain(Pd pd, QueueShape shape, Xrcd xrcd, Cq cq) {
        xrcd.requireUsableBy(pd);
        cq.requireUsableBy(pd);
        Srq srq = new Srq(pd, shape, xrcd);
        srq.use(cq);
        xrcd.domain.add(srq.number, new RequestTarget(srq.queue.domain(), srq.queue, cq.ring));
        return srq;
    }

    public boolean isInXrcDomain() {
        return xrcd != null;
    }

    public void resize(int depth) {
        int needed = Math.max(1, Math.max(limit, queue.requests().size()));
        if (depth < needed) {
            throw new IllegalArgumentException(
                    "the queue needs a depth of " + needed + " or more, for the requests in it and for its limit");
        }
        queue.requests().resize(depth);
    }

    /** 0 once the limit has been reached. */
    public int limit() {
        return limit;
    }

    /** Asks for one event when a message next leaves fewer than this many requests. */
    public void armLimit(long requests) {
        limit = Arguments.range("the limit", requests, 0, queue.requests().depth());
        queue.armLimit(limit, () -> {
            limit = 0;
            raise(EventType.SRQ_LIMIT_REACHED, "fewer than " + requests + " receive requests are left");
        });
    }

    @Override
    protected void release() {
        pd.context.engine.sharedReceiveQueues().remove(number);
        if (xrcd != null) {
            xrcd.domain.remove(number);
        }
    }
}
