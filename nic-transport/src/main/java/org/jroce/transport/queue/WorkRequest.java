package org.jroce.transport.queue;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Psn;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.ScatterList;
import org.jroce.transport.memory.WindowTable;
import org.jspecify.annotations.Nullable;

/** The engine's own copy of a work request (a WQE). It is kept until the request completes, so a resend can use it. */
public final class WorkRequest {
    public static final int MAX_MESSAGE_BYTES = 1 << 30;

    private static final byte[] NO_BYTES = {};

    private final ScatterList buffers;
    private final byte[] inlineBytes;
    private Verb verb = Verb.RECEIVE;
    private int flags;
    private long id;
    private long lengthBytes;
    private long remoteAddress;
    private int remoteKey;
    private int immediate;
    private long swapOrAdd;
    private long compare;
    private int addressHandle;
    private int remoteQpn;

    private int firstPsn;
    private int psns;
    private Status localStatus = Status.SUCCESS;
    private String localReason = "";
    private boolean awaitsLocalExecution;

    public WorkRequest(QueueShape shape) {
        this.buffers = new ScatterList(shape.maxScatterEntries());
        this.inlineBytes = shape.maxInlineBytes() == 0 ? NO_BYTES : new byte[shape.maxInlineBytes()];
    }

    /** Copies a {@link PostRecord}; false if its data or its scatter entries do not fit. */
    boolean load(Verb verb, DirectBuffer record, int index, int length) {
        this.verb = verb;
        flags = record.getShort(index + PostRecord.FLAGS);
        id = record.getLong(index + PostRecord.ID);
        remoteAddress = record.getLong(index + PostRecord.REMOTE_ADDRESS);
        remoteKey = record.getInt(index + PostRecord.REMOTE_KEY);
        immediate = record.getInt(index + PostRecord.IMMEDIATE);
        swapOrAdd = record.getLong(index + PostRecord.SWAP_OR_ADD);
        compare = record.getLong(index + PostRecord.COMPARE);
        addressHandle = record.getInt(index + PostRecord.ADDRESS_HANDLE);
        remoteQpn = record.getInt(index + PostRecord.REMOTE_QPN) & Bth.MAX_QPN;
        localStatus = Status.SUCCESS;
        awaitsLocalExecution = verb.isLocal();
        buffers.clear();
        int rest = index + PostRecord.HEADER_LENGTH;
        int restLength = length - PostRecord.HEADER_LENGTH;
        if (verb.isLocal() || verb == Verb.FLUSH || verb == Verb.ATOMIC_WRITE) {
            lengthBytes = verb == Verb.ATOMIC_WRITE ? Long.BYTES : 0;
            flags &= ~PostRecord.FLAG_INLINE;
            return true; // The header has all that these need.
        }
        return has(PostRecord.FLAG_INLINE)
                ? loadInline(record, rest, restLength)
                : loadEntries(record, rest, restLength);
    }

    private boolean loadInline(DirectBuffer record, int index, int length) {
        if (length > inlineBytes.length || (verb != Verb.SEND && verb != Verb.WRITE)) {
            return false;
        }
        record.getBytes(index, inlineBytes, 0, length);
        lengthBytes = length;
        return true;
    }

    private boolean loadEntries(DirectBuffer record, int index, int length) {
        int entries = length / PostRecord.ENTRY_LENGTH;
        if (entries > buffers.maxEntries()) {
            return false;
        }
        for (int i = 0; i < entries; i++) {
            int entry = index + i * PostRecord.ENTRY_LENGTH;
            buffers.add(
                    record.getLong(entry + PostRecord.ENTRY_ADDRESS),
                    record.getInt(entry + PostRecord.ENTRY_BYTES),
                    record.getInt(entry + PostRecord.ENTRY_LKEY));
        }
        lengthBytes = buffers.lengthBytes();
        return true;
    }

    /** Fills a packet's payload from the message, starting at an offset. False if a key or range is bad. */
    public boolean gather(Domain domain, long offset, Packet packet) {
        MutableDirectBuffer frame = packet.frame().bytes();
        if (verb == Verb.ATOMIC_WRITE) {
            frame.putLong(packet.payloadOffset(), swapOrAdd);
            return true;
        }
        if (!has(PostRecord.FLAG_INLINE)) {
            return buffers.gather(domain, offset, frame, packet.payloadOffset(), packet.payloadLength());
        }
        frame.putBytes(packet.payloadOffset(), inlineBytes, (int) offset, packet.payloadLength());
        return true;
    }

    /** Stores a packet's payload in the buffers, starting at an offset. False if a key, range or right is bad. */
    public boolean scatter(Domain domain, long offset, Packet packet) {
        // Under selective repeat the next packet may have been stored already, so no store may wait for it.
        boolean isLast = packet.opcode().position().endsMessage() || packet.isSelective();
        return packet.isPayloadPlaced()
                || buffers.scatter(
                        domain, offset, packet.frame().bytes(), packet.payloadOffset(), packet.payloadLength(), isLast);
    }

    /** Takes over a receive request, so that its place in the queue is free while the message arrives. */
    public void takeOver(WorkRequest receive) {
        id = receive.id;
        buffers.copyFrom(receive.buffers);
        verb = Verb.RECEIVE;
        flags = 0;
        lengthBytes = 0;
    }

    /** Says what a receive request came to hold, given the packet that ended the message. */
    public void describeArrival(Packet last, long messageBytes) {
        Opcode opcode = last.opcode();
        verb = opcode.operation() == Operation.WRITE ? Verb.RECEIVE_WRITE : Verb.RECEIVE;
        lengthBytes = messageBytes;
        flags = last.bth().solicited() ? PostRecord.FLAG_SOLICITED : 0;
        immediate = 0;
        remoteQpn = 0;
        if (opcode.has(Extension.IMMEDIATE)) {
            flags |= PostRecord.FLAG_IMMEDIATE;
            immediate = last.immediate();
        } else if (opcode.has(Extension.IETH)) {
            flags |= PostRecord.FLAG_INVALIDATE;
            immediate = last.keyToInvalidate();
        }
        if (opcode.has(Extension.DETH)) {
            flags |=
                    last.isIpv4() ? PostRecord.FLAG_IPV4 : last.framing() == Framing.ROCE_V1 ? 0 : PostRecord.FLAG_IPV6;
            remoteQpn = last.deth().sourceQp();
        }
    }

    /**
     * A message takes a PSN for each packet. So does a READ, for each packet of its response. A local request takes
     * none.
     */
    public void assignPsns(int firstPsn, int pathMtuBytes) {
        this.firstPsn = firstPsn;
        this.psns = verb.isLocal() ? 0 : PathMtu.packetsFor(Math.min(lengthBytes, MAX_MESSAGE_BYTES), pathMtuBytes);
    }

    /** Notes an error on this side. It is reported once the requests before this one have completed. */
    public void failLocally(Status status, String reason) {
        localStatus = status;
        localReason = reason;
    }

    public String localReason() {
        return localReason;
    }

    /** True for a bind or a local invalidate until {@link #executeLocally} has succeeded. */
    public boolean awaitsLocalExecution() {
        return awaitsLocalExecution;
    }

    /** Carries out a bind or a local invalidate, unless that has been done. A failure is noted in the request. */
    public void executeLocally(Domain domain) {
        if (!awaitsLocalExecution) {
            return;
        }
        WindowTable windows = domain.regions().windows();
        if (verb == Verb.BIND_WINDOW) {
            String objection =
                    windows.bind(domain, remoteKey, regionKey(), remoteAddress, rangeBytes(), windowRights());
            if (objection != null) {
                failLocally(Status.WINDOW_BIND_ERROR, objection);
            }
        } else if (!windows.invalidate(domain, keyToInvalidate())) {
            failLocally(
                    Status.LOCAL_OPERATION_ERROR, "Its R_Key names no window of type 2 in the QP's protection domain");
        }
        awaitsLocalExecution = localStatus != Status.SUCCESS;
    }

    public Status localStatus() {
        return localStatus;
    }

    public Verb verb() {
        return verb;
    }

    /** True for READ and the atomics, which only their own response can complete. */
    public boolean isReadOrAtomic() {
        return verb.operation().isReadOrAtomic();
    }

    public long id() {
        return id;
    }

    public ScatterList buffers() {
        return buffers;
    }

    public long lengthBytes() {
        return lengthBytes;
    }

    public long remoteAddress() {
        return remoteAddress;
    }

    /** The R_Key, or for a datagram the Q_Key. */
    public int remoteKey() {
        return remoteKey;
    }

    public boolean isSignalled() {
        return has(PostRecord.FLAG_SIGNALLED);
    }

    public boolean isSolicited() {
        return has(PostRecord.FLAG_SOLICITED);
    }

    public boolean isFenced() {
        return has(PostRecord.FLAG_FENCE);
    }

    /** The header that its last packet has and the others lack, if there is one. */
    public @Nullable Extension lastPacketExtension() {
        if (has(PostRecord.FLAG_IMMEDIATE) && !isReadOrAtomic()) {
            return Extension.IMMEDIATE;
        }
        return has(PostRecord.FLAG_INVALIDATE) && verb == Verb.SEND ? Extension.IETH : null;
    }

    public int keyToInvalidate() {
        return immediate;
    }

    /** The length of a window or a FLUSH, neither of which moves any bytes. */
    public long rangeBytes() {
        return swapOrAdd;
    }

    public int flushType() {
        return (int) compare;
    }

    private int windowRights() {
        return (int) compare;
    }

    private int regionKey() {
        return addressHandle;
    }

    public int remoteSrq() {
        return remoteQpn;
    }

    public int immediate() {
        return immediate;
    }

    public long swapOrAdd() {
        return swapOrAdd;
    }

    public long compare() {
        return compare;
    }

    public int addressHandle() {
        return addressHandle;
    }

    /** Where a datagram goes, or where it came from. */
    public int remoteQpn() {
        return remoteQpn;
    }

    public int firstPsn() {
        return firstPsn;
    }

    public int psns() {
        return psns;
    }

    /** The PSN after this request's last. */
    public int endPsn() {
        return Psn.add(firstPsn, psns);
    }

    int flags() {
        return flags;
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    @Override
    public String toString() {
        if (verb.isLocal()) {
            int key = verb == Verb.BIND_WINDOW ? remoteKey : keyToInvalidate();
            return String.format("%s %d of R_Key 0x%08x", verb, id, key);
        }
        String remote = verb == Verb.SEND || verb.isReceive() ? "" : describeTarget(remoteAddress, remoteKey);
        return verb + " " + id + " of " + lengthBytes + " bytes" + remote;
    }

    public static String describeTarget(long remoteAddress, int remoteKey) {
        return String.format(" at remote address 0x%x with R_Key 0x%08x", remoteAddress, remoteKey);
    }
}
