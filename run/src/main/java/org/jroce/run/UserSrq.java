package org.jroce.run;

import org.jroce.transport.queue.QueueShape;
import org.jroce.verbs.internal.core.Cq;
import org.jroce.verbs.internal.core.EventType;
import org.jroce.verbs.internal.core.Pd;
import org.jroce.verbs.internal.core.Srq;

/** An {@code ibv_srq}. */
final class UserSrq extends UserObject {
    private final Srq srq;
    private QueueShape shape;
    private final PostRing.Slot slot;

    static UserSrq create(ClientProcess program, Requests.CreateSrq request) {
        Pd pd = program.handles.get(request.pd(), Pd.class);
        QueueShape shape = QueueSizes.check(request.capacity(), "srq");
        ErrnoException.check(shape.depth() > 0, "an SRQ needs room for at least one request");
        if (request.xrcd() == 0) {
            return new UserSrq(program, new Srq(pd, shape), shape);
        }
        XrcDomains.UserXrcd domain = program.handles.get(request.xrcd(), XrcDomains.UserXrcd.class);
        Srq srq = Srq.inXrcDomain(pd, shape, domain.xrcd, program.handles.get(request.cq(), Cq.class));
        srq.use(domain.object);
        return new UserSrq(program, srq, shape);
    }

    void resize(long depth) {
        QueueShape next = QueueSizes.check(new Requests.QueueCapacity(depth, shape.maxScatterEntries(), 0), "srq");
        program.handles.resize(this, PLAIN_HEAP_BYTES + QueueSizes.heapBytes(next), () -> {
            srq.resize(next.depth());
            shape = next;
        });
    }

    private UserSrq(ClientProcess program, Srq srq, QueueShape shape) {
        super(program, srq);
        this.srq = srq;
        this.shape = shape;
        this.slot = program.posts.new Slot();
        srq.queue.requests().publishRetiredTo(slot::publishReceives);
        program.srqNumbers.add(srq.number);
    }

    Replies.CreatedQueue describe() {
        return new Replies.CreatedQueue(handle, srq.number, slot.number);
    }

    @Override
    public void onEvent(EventType type, String message) {
        UserContext.of(srq.pd.context).raise(type, this);
    }

    @Override
    long cost(ResourceLimit what) {
        return super.cost(what) + (what == ResourceLimit.HEAP ? QueueSizes.heapBytes(shape) : 0);
    }

    @Override
    void release() {
        UserContext.of(srq.pd.context).withdraw(this);
        program.srqNumbers.remove(srq.number);
        slot.close();
    }
}
