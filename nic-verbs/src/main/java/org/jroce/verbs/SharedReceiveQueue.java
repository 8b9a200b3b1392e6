package org.jroce.verbs;

import org.jroce.transport.memory.Domain;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.ReceiveQueue;

/**
 * Receive requests for many QPs to draw on. Each completes on the receive CQ of the QP that took it. When a QP fails,
 * is reset or is closed, only the one that it was filling is flushed. One thread at a time may post; the other methods
 * are as thread-safe as the device.
 */
public final class SharedReceiveQueue extends Resource {
    final ProtectionDomain domain;
    private final Device device;
    final ReceiveQueue queue;
    private final int number;
    private final int depth;
    private final Poster poster;

    SharedReceiveQueue(ProtectionDomain domain, QueueShape shape) {
        super(domain, "shared receive queue");
        this.domain = domain;
        this.device = domain.device;
        this.depth = shape.depth();
        this.queue = new ReceiveQueue(shape, new Domain(device.engine.regions(), domain.id));
        this.number =
                device.control(domain, () -> device.engine.sharedReceiveQueues().add(queue));
        this.poster = new Poster(device, queue.requests(), "shared receive queue", PostRecord.TYPE_SRQ, number, shape);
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

    /** Asks for one {@link AsyncEvent} when a message next leaves fewer than this many requests. 0 asks for none. */
    public void armLimit(int requests) {
        Arguments.range("the limit", requests, 0, depth);
        String message = "fewer than " + requests + " receive requests are left";
        device.command(
                this,
                () -> queue.armLimit(
                        requests, () -> device.raise(AsyncEvent.Kind.SHARED_RECEIVE_QUEUE_LOW, this, message)));
    }

    /** @throws IllegalStateException while a QP still uses it */
    @Override
    public void close() {
        closeWithChildren(() ->
                device.command(device, () -> device.engine.sharedReceiveQueues().remove(number)));
    }
}
