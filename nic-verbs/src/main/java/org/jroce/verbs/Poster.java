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
    private final int recordType;
    private final int number;
    private long posted;

    Poster(Device device, WorkQueue queue, String name, int recordType, int number) {
        this.device = device;
        this.ring = device.engine.posts();
        this.queue = queue;
        this.name = name;
        this.recordType = recordType;
        this.number = number;
    }

    int room() {
        return queue.depth() - (int) (posted - queue.retired());
    }

    void post(SendRequest request) {
        check(request.buffers, request.inlineLength());
        requireRoom(1);
        write(request);
        device.driver.onPosted();
    }

    void post(SendRequest[] chain, int count) {
        for (int i = 0; i < count; i++) {
            check(chain[i].buffers, chain[i].inlineLength());
        }
        requireRoom(count);
        for (int i = 0; i < count; i++) {
            write(chain[i]);
        }
        device.driver.onPosted();
    }

    void post(ReceiveRequest request) {
        check(request.buffers, 0);
        requireRoom(1);
        write(request);
        device.driver.onPosted();
    }

    void post(ReceiveRequest[] chain) {
        for (ReceiveRequest request : chain) {
            check(request.buffers, 0);
        }
        requireRoom(chain.length);
        for (ReceiveRequest request : chain) {
            write(request);
        }
        device.driver.onPosted();
    }

    /** Every check comes before the claim, since a record that is never committed would block the ring. */
    private void check(BufferList buffers, int inlineLength) {
        if (inlineLength > queue.maxInlineBytes()) {
            throw new IllegalArgumentException("the request has " + inlineLength + " bytes inline, and the " + name
                    + " takes " + queue.maxInlineBytes());
        }
        if (buffers.count() > queue.maxScatterEntries()) {
            throw new IllegalArgumentException("the request has " + buffers.count() + " buffers, and the " + name
                    + " takes " + queue.maxScatterEntries());
        }
        buffers.requireOpenRegionsOf(device);
    }

    private void requireRoom(int requests) {
        device.driver.requireRunning();
        if (room() < requests) {
            throw new IllegalStateException("the " + name + " is full: it holds " + queue.depth() + " requests"
                    + (requests == 1 ? "" : ", and has no room for " + requests + " more"));
        }
    }

    private void write(SendRequest request) {
        int index = claim(request.buffers, request.inlineLength());
        request.writeTo(ring.buffer(), index);
        ring.commit(index);
    }

    private void write(ReceiveRequest request) {
        int index = claim(request.buffers, 0);
        request.writeTo(ring.buffer(), index);
        ring.commit(index);
    }

    private int claim(BufferList buffers, int inlineLength) {
        int index;
        while ((index = ring.tryClaim(recordType, buffers.recordLength() + inlineLength)) < 0) {
            device.run(() -> {}); // A control call empties the ring first.
        }
        ring.buffer().putInt(index + PostRecord.QPN, number);
        buffers.writeTo(ring.buffer(), index);
        posted++;
        return index;
    }
}
