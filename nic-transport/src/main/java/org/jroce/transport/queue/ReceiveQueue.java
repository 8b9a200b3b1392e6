package org.jroce.transport.queue;

import org.jroce.transport.memory.Domain;

/** Receive requests, and the memory that they may name. It is one QP's own, or shared by many (an SRQ). */
public final class ReceiveQueue {
    private final WorkQueue requests;
    private final QueueShape shape;
    private final Domain domain;
    private int lowLimit;
    private Runnable onLow = () -> {};

    public ReceiveQueue(QueueShape shape, Domain domain) {
        this.requests = new WorkQueue(shape);
        this.shape = shape;
        this.domain = domain;
    }

    public WorkQueue requests() {
        return requests;
    }

    public Domain domain() {
        return domain;
    }

    /** An empty request that any of this queue's fits in. */
    public WorkRequest newHolder() {
        return new WorkRequest(shape);
    }

    /** Runs the action once, when a message next leaves fewer than this many requests. */
    public void armLimit(int limit, Runnable action) {
        lowLimit = limit;
        onLow = action;
    }

    /** Moves the oldest request into a holder; false if there is none. */
    public boolean take(WorkRequest holder) {
        if (requests.isEmpty()) {
            return false;
        }
        holder.takeOver(requests.removeOldest());
        if (requests.size() < lowLimit) {
            lowLimit = 0;
            onLow.run();
        }
        return true;
    }
}
