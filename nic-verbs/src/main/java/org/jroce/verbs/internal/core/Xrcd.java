package org.jroce.verbs.internal.core;

import org.jroce.transport.qp.XrcSrqTable;
import org.jroce.transport.queue.CompletionRing;

/** An XRC domain: shared receive queues, and the target QPs through which peers reach them. */
public final class Xrcd extends VerbsObject {
    final XrcSrqTable domain = new XrcSrqTable();

    // Every QP has a PD and a CQ, but a target QP uses those of the SRQs instead. These two stay empty.
    final Pd pd;
    final Cq cq;

    public Xrcd(Context context) {
        super("XRC domain");
        this.pd = new Pd(context);
        this.cq = new Cq(context, CompletionRing.allocate(1));
        use(context);
    }

    /** Contexts of one device share a domain, as the processes of one host do. */
    void requireUsableBy(Pd user) {
        requireUsable();
        if (!user.context.engine.equals(pd.context.engine)) {
            throw new IllegalArgumentException("the XRC domain belongs to another device");
        }
    }

    @Override
    protected void release() {
        pd.close();
        cq.close();
    }
}
