package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.agrona.MutableDirectBuffer;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Feth;
import org.jroce.core.wire.Service;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.core.Pd;
import org.jspecify.annotations.Nullable;

/**
 * A work request for the send queue. Name the operation first, which clears all else, then its data and options:
 *
 * <pre>{@code qp.post(request.write(address, key).buffer(region, 0, 64).id(7));}</pre>
 *
 * <p>Posting copies the request, so one instance can be used again at once. The bytes of its buffers are not copied:
 * they are the device's until it completes. Not thread-safe.
 */
public final class SendRequest {
    /** The QP number for {@link #sendTo} when the address is a multicast group's. */
    public static final int MULTICAST = Bth.MULTICAST_QPN;

    private static final byte[] NO_BYTES = {};
    private static final int NO_SRQ = -1;

    final BufferList buffers = new BufferList();
    private Verb verb = Verb.SEND;
    private int flags = PostRecord.FLAG_SIGNALLED;
    private long id;
    private long remoteAddress;
    private int remoteKey;
    private int immediate;
    private long swapOrAdd;
    private long compare;
    private @Nullable AddressHandle destination;
    private int remoteQpn;
    private int remoteSrq = NO_SRQ;
    private int regionKey;
    private byte[] inlineBytes = NO_BYTES;
    private int inlineOffset;
    private int inlineLength;

    /** A SEND of no bytes. */
    public SendRequest() {}

    /** A SEND on a connection, which lands in the peer's oldest receive request. */
    public SendRequest send() {
        return start(Verb.SEND, 0, 0);
    }

    /**
     * A SEND from a UD QP.
     *
     * @param qkey the Q_Key of the QP that is to receive it; with the top bit set, that of the QP that sends it
     */
    public SendRequest sendTo(AddressHandle host, int queuePairNumber, int qkey) {
        start(Verb.SEND, 0, qkey);
        destination = requireNonNull(host);
        remoteQpn = Arguments.range("a QP number", queuePairNumber, 0, Bth.MAX_QPN);
        return this;
    }

    /** A WRITE into the peer's memory. */
    public SendRequest write(long remoteAddress, int remoteKey) {
        return start(Verb.WRITE, remoteAddress, remoteKey);
    }

    /** A READ from the peer's memory that fills the buffers, which need {@link Access#LOCAL_WRITE}. */
    public SendRequest read(long remoteAddress, int remoteKey) {
        return start(Verb.READ, remoteAddress, remoteKey);
    }

    /**
     * Stores {@code swap} in the peer's 64-bit word if that equals {@code expected}. The address must be a multiple of
     * 8. A buffer of 8 bytes gets what the word held before. Both are in their machine's own byte order.
     */
    public SendRequest compareAndSwap(long remoteAddress, int remoteKey, long expected, long swap) {
        start(Verb.COMPARE_SWAP, remoteAddress, remoteKey);
        compare = expected;
        swapOrAdd = swap;
        return this;
    }

    /** Adds to the peer's 64-bit word, and is otherwise like {@link #compareAndSwap}. */
    public SendRequest fetchAndAdd(long remoteAddress, int remoteKey, long addend) {
        start(Verb.FETCH_ADD, remoteAddress, remoteKey);
        swapOrAdd = addend;
        return this;
    }

    /**
     * Stores a 64-bit word, in this machine's byte order, all at once. The address must be a multiple of 8, and so must
     * the word's place in the peer's memory.
     */
    public SendRequest atomicWrite(long remoteAddress, int remoteKey, long value) {
        start(Verb.ATOMIC_WRITE, remoteAddress, remoteKey);
        swapOrAdd = value;
        return this;
    }

    /** Completes once the earlier WRITEs to this range are visible to all at the peer. */
    public SendRequest flush(long remoteAddress, int remoteKey, int length) {
        start(Verb.FLUSH, remoteAddress, remoteKey);
        swapOrAdd = Arguments.range("the length", length, 0, Integer.MAX_VALUE);
        compare = Feth.GLOBAL_VISIBILITY;
        return this;
    }

    /** The same for the whole region that the key names. */
    public SendRequest flush(int remoteKey) {
        flush(0, remoteKey, 0);
        compare |= Feth.WHOLE_REGION;
        return this;
    }

    /** Has a FLUSH ask for persistence instead, which only a peer with persistent memory grants. */
    public SendRequest persistent() {
        if (verb != Verb.FLUSH) {
            throw new IllegalStateException("only a FLUSH can ask for persistence");
        }
        compare = (compare & Feth.WHOLE_REGION) | Feth.PERSISTENCE;
        return this;
    }

    /**
     * Points a window at a range of a region that has {@link Access#BIND_WINDOW}. A peer names the bytes by their
     * addresses in the region, and by the new {@link MemoryWindow#remoteKey} that this call chooses. No packet is sent.
     *
     * @throws IndexOutOfBoundsException if the range is not inside the region
     */
    public SendRequest bind(MemoryWindow window, MemoryRegion region, long offset, long length, Access... access) {
        Objects.checkFromIndexSize(offset, length, region.length());
        start(Verb.BIND_WINDOW, region.address() + offset, window.nextKey());
        swapOrAdd = length;
        compare = Access.rightsOf(access);
        regionKey = region.localKey();
        return this;
    }

    /** Takes back the key of one of this side's windows of type 2. No packet is sent. */
    public SendRequest localInvalidate(int remoteKey) {
        start(Verb.LOCAL_INVALIDATE, 0, 0);
        immediate = remoteKey;
        return this;
    }

    /** A SEND on an RC or XRC QP that also invalidates the key of one of the peer's windows of type 2. */
    public SendRequest sendAndInvalidate(int remoteKey) {
        send();
        immediate = remoteKey;
        return with(PostRecord.FLAG_INVALIDATE);
    }

    /** For every packet of an XRC QP: the {@link SharedReceiveQueue#number} at the peer. */
    public SendRequest sharedReceiveQueue(int number) {
        remoteSrq = Arguments.range("an SRQ number", number, 0, Bth.MAX_QPN);
        return this;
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

    /** Takes the whole array as the message; see {@link #inline(byte[], int, int)}. */
    public SendRequest inline(byte[] bytes) {
        return inline(bytes, 0, bytes.length);
    }

    /** Takes the message of a SEND or WRITE from an array, in place of buffers. Posting copies it. */
    public SendRequest inline(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        inlineBytes = bytes;
        inlineOffset = offset;
        inlineLength = length;
        return with(PostRecord.FLAG_INLINE);
    }

    /** Four bytes for the peer's completion. With them, even a WRITE uses up one of its receive requests. */
    public SendRequest immediate(int value) {
        immediate = value;
        return with(PostRecord.FLAG_IMMEDIATE);
    }

    /** Has the peer's completion end its {@link CompletionQueue#awaitSolicited}. */
    public SendRequest solicited() {
        return with(PostRecord.FLAG_SOLICITED);
    }

    /** Holds the request until all earlier READs and atomics have completed. Without it, they may see its effect. */
    public SendRequest fence() {
        return with(PostRecord.FLAG_FENCE);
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

    private SendRequest with(int flag) {
        flags |= flag;
        return this;
    }

    private SendRequest start(Verb verb, long remoteAddress, int remoteKey) {
        this.verb = verb;
        this.remoteAddress = remoteAddress;
        this.remoteKey = remoteKey;
        flags = PostRecord.FLAG_SIGNALLED;
        id = 0;
        immediate = 0;
        swapOrAdd = 0;
        compare = 0;
        destination = null;
        remoteSrq = NO_SRQ;
        inlineBytes = NO_BYTES;
        inlineOffset = 0;
        inlineLength = 0;
        buffers.clear();
        return this;
    }

    int inlineLength() {
        return inlineLength;
    }

    void requireFit(Service service, Pd pd) {
        if (!verb.canBeSentOn(service)) {
            throw new IllegalArgumentException("a " + service + " QP cannot " + verb);
        }
        if ((service == Service.UD) != (destination != null)) {
            throw new IllegalArgumentException("sendTo is for UD QPs, which take nothing else; this one is " + service);
        }
        if (destination != null) {
            destination.requireOpen();
            if (!destination.ah.pd.sharesProtectionWith(pd)) {
                throw new IllegalArgumentException("the address handle belongs to another protection domain");
            }
        }
        if ((service == Service.XRC && !verb.isLocal()) != (remoteSrq != NO_SRQ)) {
            throw new IllegalArgumentException(
                    "what an XRC QP sends names a shared receive queue, and nothing else does");
        }
        if ((flags & PostRecord.FLAG_INVALIDATE) != 0
                && (!service.isReliable() || (flags & PostRecord.FLAG_IMMEDIATE) != 0)) {
            throw new IllegalArgumentException(
                    "a SEND with invalidate needs an RC or XRC QP, and has no immediate data");
        }
        if ((verb.isLocal() || verb == Verb.FLUSH || verb == Verb.ATOMIC_WRITE) && buffers.count() > 0) {
            throw new IllegalArgumentException("a " + verb + " has no buffers");
        }
        if (verb != Verb.SEND
                && verb != Verb.WRITE
                && (flags & (PostRecord.FLAG_INLINE | PostRecord.FLAG_IMMEDIATE)) != 0) {
            throw new IllegalArgumentException("a " + verb + " carries neither inline nor immediate data");
        }
        if ((flags & PostRecord.FLAG_INLINE) != 0 && buffers.count() > 0) {
            throw new IllegalArgumentException("a request has inline data or buffers, not both");
        }
    }

    void writeTo(MutableDirectBuffer record, int index) {
        record.putShort(index + PostRecord.VERB, (short) verb.code());
        record.putShort(index + PostRecord.FLAGS, (short) flags);
        record.putLong(index + PostRecord.ID, id);
        record.putLong(index + PostRecord.REMOTE_ADDRESS, remoteAddress);
        record.putInt(index + PostRecord.REMOTE_KEY, remoteKey);
        record.putInt(index + PostRecord.IMMEDIATE, immediate);
        record.putLong(index + PostRecord.SWAP_OR_ADD, swapOrAdd);
        record.putLong(index + PostRecord.COMPARE, compare);
        if (destination != null) {
            record.putInt(index + PostRecord.ADDRESS_HANDLE, destination.ah.number);
            record.putInt(index + PostRecord.REMOTE_QPN, remoteQpn);
        } else {
            record.putInt(index + PostRecord.REGION_KEY, regionKey);
            record.putInt(index + PostRecord.REMOTE_SRQ, remoteSrq);
        }
        if (inlineLength > 0) {
            record.putBytes(index + PostRecord.HEADER_LENGTH, inlineBytes, inlineOffset, inlineLength);
        }
    }

    @Override
    public String toString() {
        return verb + " " + id + " of " + (buffers.lengthBytes() + inlineLength) + " bytes"
                + (verb == Verb.SEND ? "" : WorkRequest.describeTarget(remoteAddress, remoteKey));
    }
}
