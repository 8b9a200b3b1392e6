package org.jroce.verbs.internal.core;

import org.agrona.concurrent.AtomicBuffer;
import org.jroce.transport.queue.CompletionRing;

/** A completion queue. The front supplies its memory, which the application must be able to read. */
public final class Cq extends VerbsObject {
    public static final String OVERRUN = "the completion queue overran: make it deeper, or poll it sooner";

    public final Context context;
    public final CompletionRing ring;

    /** @param memory as many bytes as {@link CompletionRing#bytesFor} says */
    public Cq(Context context, AtomicBuffer memory) {
        super("completion queue");
        this.context = context;
        this.ring = new CompletionRing(memory, () -> raise(EventType.CQ_ERR, OVERRUN));
        use(context);
    }

    void requireUsableBy(Pd pd) {
        requireUsable();
        if (!context.equals(pd.context)) {
            throw new IllegalArgumentException("the completion queue belongs to another device");
        }
        if (ring.isOverrun()) {
            throw new IllegalStateException(OVERRUN);
        }
    }
}
