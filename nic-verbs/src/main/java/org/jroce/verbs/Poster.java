package org.jroce.verbs;

import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.WorkQueue;

/** The application's end of one work queue. It knows how full the queue is without asking the engine's thread. */
final class Poster {
    private final Device device;
    private final RingBuffer ring;
    private final WorkQueue queue;
    private final String name;
    private final int recordType;
    private final int number;
    private final QueueShape shape;
    private long posted;

    Poster(Device device, WorkQueue queue, String name, int recordType, int number, QueueShape shape) {
        this.device = device;
        this.ring = device.engine.posts();
        this.queue = queue;
        this.name = name;
        this.recordType = recordType;
        this.number = number;
        this.shape = shape;
    }

    int room() {
        return shape.depth() - (int) (posted - queue.retired());
    }

    void post(SendRequest request) {
        if (request.inlineLength() > shape.maxInlineBytes()) {
            throw new IllegalArgumentException("the request has " + request.inlineLength() + " bytes inline, and the "
                    + name + " takes " + shape.maxInlineBytes());
        }
        int index = claim(request.buffers, request.inlineLength());
        request.writeTo(ring.buffer(), index);
        commit(index);
    }

    void post(ReceiveRequest request) {
        int index = claim(request.buffers, 0);
        request.writeTo(ring.buffer(), index);
        commit(index);
    }

    /** Every check comes before the claim, since a record that is never committed would block the ring. */
    private int claim(BufferList buffers, int inlineLength) {
        if (buffers.count() > shape.maxScatterEntries()) {
            throw new IllegalArgumentException("the request has " + buffers.count() + " buffers, and the " + name
                    + " takes " + shape.maxScatterEntries());
        }
        buffers.requireOpenRegionsOf(device);
        device.driver.requireRunning();
        if (room() == 0) {
            throw new IllegalStateException("the " + name + " is full: it holds " + shape.depth() + " requests");
        }
        int index;
        while ((index = ring.tryClaim(recordType, buffers.recordLength() + inlineLength)) < 0) {
            device.command(device, () -> {}); // A control call empties the ring first.
        }
        ring.buffer().putInt(index + PostRecord.QPN, number);
        buffers.writeTo(ring.buffer(), index);
        return index;
    }

    private void commit(int index) {
        posted++;
        ring.commit(index);
        device.driver.onPosted();
    }
}
