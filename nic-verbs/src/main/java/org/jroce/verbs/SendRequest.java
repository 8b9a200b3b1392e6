package org.jroce.verbs;

import org.agrona.MutableDirectBuffer;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;

/**
 * A work request for the send queue. Name the operation first, which clears all else, then its data and options:
 *
 * <pre>{@code qp.post(request.write(address, key).buffer(region, 0, 64).id(7));}</pre>
 *
 * <p>Posting copies the request, so one instance can be used again at once. The bytes of its buffers are not copied:
 * leave them alone until it completes. Not thread-safe.
 */
public final class SendRequest {
    final BufferList buffers = new BufferList();
    private Verb verb = Verb.SEND;
    private int flags = PostRecord.FLAG_SIGNALLED;
    private long id;
    private long remoteAddress;
    private int remoteKey;
    private int immediate;

    /** A SEND of no bytes. */
    public SendRequest() {}

    /** A SEND, which lands in the peer's oldest receive request. */
    public SendRequest send() {
        return start(Verb.SEND, 0, 0);
    }

    /** A WRITE into the peer's memory. */
    public SendRequest write(long remoteAddress, int remoteKey) {
        return start(Verb.WRITE, remoteAddress, remoteKey);
    }

    /** Adds a whole region to the message. */
    public SendRequest buffer(MemoryRegion region) {
        buffers.addWhole(region);
        return this;
    }

    /**
     * Adds a range of a region to the message.
     *
     * @throws IndexOutOfBoundsException if the range is not inside the region
     */
    public SendRequest buffer(MemoryRegion region, long offset, int length) {
        buffers.add(region, offset, length);
        return this;
    }

    /** Four bytes for the peer's completion. With them, even a WRITE uses up one of its receive requests. */
    public SendRequest immediate(int value) {
        flags |= PostRecord.FLAG_IMMEDIATE;
        immediate = value;
        return this;
    }

    /** Asks for no completion on success. A later request's completion shows that this one is done too. */
    public SendRequest unsignalled() {
        flags &= ~PostRecord.FLAG_SIGNALLED;
        return this;
    }

    /** Comes back as {@link Completion#id}. */
    public SendRequest id(long id) {
        this.id = id;
        return this;
    }

    private SendRequest start(Verb verb, long remoteAddress, int remoteKey) {
        this.verb = verb;
        this.remoteAddress = remoteAddress;
        this.remoteKey = remoteKey;
        this.flags = PostRecord.FLAG_SIGNALLED;
        this.id = 0;
        this.immediate = 0;
        buffers.clear();
        return this;
    }

    void writeTo(MutableDirectBuffer record, int index) {
        record.putShort(index + PostRecord.VERB, (short) verb.code());
        record.putShort(index + PostRecord.FLAGS, (short) flags);
        record.putLong(index + PostRecord.ID, id);
        record.putLong(index + PostRecord.REMOTE_ADDRESS, remoteAddress);
        record.putInt(index + PostRecord.RKEY, remoteKey);
        record.putInt(index + PostRecord.IMMEDIATE, immediate);
    }

    @Override
    public String toString() {
        return verb + " " + id + " with " + buffers.count() + " buffers";
    }
}
