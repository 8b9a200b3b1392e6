package org.jroce.transport.qp;

import org.jroce.transport.memory.Domain;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.ReceiveQueue;

/** Where a peer's request lands. A QP has one of its own, but an XRC request chooses among those of a domain. */
public final class RequestTarget {
    private final Domain domain;
    private final ReceiveQueue receives;
    private final CompletionRing cq;
    private boolean isClosed;

    public RequestTarget(Domain domain, ReceiveQueue receives, CompletionRing cq) {
        this.domain = domain;
        this.receives = receives;
        this.cq = cq;
    }

    /** The memory that the request's R_Key may name. */
    public Domain domain() {
        return domain;
    }

    ReceiveQueue receives() {
        return receives;
    }

    CompletionRing cq() {
        return cq;
    }

    /** A message that is still arriving gets no completion from now on, since the CQ may be gone. */
    public void close() {
        isClosed = true;
    }

    boolean isClosed() {
        return isClosed;
    }
}
