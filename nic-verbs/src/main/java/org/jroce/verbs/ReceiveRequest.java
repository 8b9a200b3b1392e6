package org.jroce.verbs;

import org.agrona.MutableDirectBuffer;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;

/**
 * A work request for the receive queue: room for one of the peer's messages. Posting copies it, so after {@link #clear}
 * it can be used again at once. Its buffers are the device's until it completes. Not thread-safe.
 */
public final class ReceiveRequest {
    final BufferList buffers = new BufferList();
    private long id;

    /** A request with no buffers, which is enough for a WRITE with immediate data. */
    public ReceiveRequest() {}

    /** Forgets the buffers and the id. */
    public ReceiveRequest clear() {
        buffers.clear();
        id = 0;
        return this;
    }

    /** Adds a whole region, which needs {@link Access#LOCAL_WRITE}. */
    public ReceiveRequest buffer(MemoryRegion region) {
        buffers.addWhole(region);
        return this;
    }

    /**
     * Adds a range of a region, which needs {@link Access#LOCAL_WRITE}.
     *
     * @throws IndexOutOfBoundsException if the range is not inside the region
     */
    public ReceiveRequest buffer(MemoryRegion region, long offset, int length) {
        buffers.add(region, offset, length);
        return this;
    }

    /** Comes back as {@link Completion#id}. */
    public ReceiveRequest id(long id) {
        this.id = id;
        return this;
    }

    void writeTo(MutableDirectBuffer record, int index) {
        record.putShort(index + PostRecord.VERB, (short) Verb.RECEIVE.code());
        record.putLong(index + PostRecord.ID, id);
    }

    @Override
    public String toString() {
        return "RECEIVE " + id + " with " + buffers.count() + " buffers";
    }
}
