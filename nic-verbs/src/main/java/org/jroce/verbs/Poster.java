package org.jroce.verbs;

import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.WorkQueue;

/** The application's end of one work queue. It knows how full the queue is without asking the engine's thread. */
final class Poster {
    private final Device device;
    private final RingBuffer ring;
    private final WorkQueue queue;
    private final String name;
    private final int number;
    private final int depth;
    private final int maxBuffers;
    private long posted;

    Poster(Device device, WorkQueue queue, String name, int number, int depth, int maxBuffers) {
        this.device = device;
        this.ring = device.engine.posts();
        this.queue = queue;
        this.name = name;
        this.number = number;
        this.depth = depth;
        this.maxBuffers = maxBuffers;
    }

    int room() {
        return depth - (int) (posted - queue.retired());
    }

    void post(SendRequest request) {
        int index = claim(request.buffers);
        request.writeTo(ring.buffer(), index);
        commit(index);
    }

    void post(ReceiveRequest request) {
        int index = claim(request.buffers);
        request.writeTo(ring.buffer(), index);
        commit(index);
    }

    private int claim(BufferList buffers) {
        if (buffers.count() > maxBuffers) {
            throw new IllegalArgumentException(
                    "the request has " + buffers.count() + " buffers, and the " + name + " takes " + maxBuffers);
        }
        buffers.requireOpenRegions();
        if (room() == 0) {
            throw new IllegalStateException("the " + name + " is full: it holds " + depth + " requests");
        }
        int index;
        while ((index = ring.tryClaim(PostRecord.TYPE, buffers.recordLength())) < 0) {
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
