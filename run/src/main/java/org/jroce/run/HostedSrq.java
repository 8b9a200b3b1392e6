package org.jroce.run;

import org.jroce.transport.engine.Engine;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.ReceiveQueue;

/** An {@code ibv_srq}. */
final class HostedSrq extends Held {
    final ReceiveQueue queue;
    private final ClientProcess program;
    private final Context context;
    private final QueueShape shape;
    private final PostRing.Slot slot;
    private final int number;
    private int limit;

    HostedSrq(ClientProcess program, HostedPd pd, QueueShape shape) {
        super(pd);
        ErrnoException.check(shape.depth() > 0, "an SRQ needs room for at least one request");
        Engine engine = program.adapter.engine;
        this.program = program;
        this.context = pd.context;
        this.shape = shape;
        this.queue = new ReceiveQueue(shape, new Domain(engine.regions(), pd.id));
        this.number = engine.sharedReceiveQueues().add(queue);
        this.slot = program.posts.new Slot();
        queue.requests().publishRetiredTo(slot::publishReceives);
        program.srqNumbers.add(number);
    }

    Replies.CreatedQueue describe() {
        return new Replies.CreatedQueue(handle, number, slot.number);
    }

    /** 0 once it has been reached. */
    int limit() {
        return limit;
    }

    void armLimit(long wanted) {
        limit = ErrnoException.upTo("srq_limit", wanted, shape.depth());
        queue.armLimit(limit, () -> {
            limit = 0;
            context.raise(Context.Event.SRQ_LIMIT_REACHED, this);
        });
    }

    @Override
    long cost(ResourceLimit what) {
        return super.cost(what) + (what == ResourceLimit.HEAP ? QueueSizes.heapBytes(shape) : 0);
    }

    @Override
    void release() {
        context.withdraw(this);
        program.srqNumbers.remove(number);
        program.adapter.engine.sharedReceiveQueues().remove(number);
        slot.close();
    }
}
