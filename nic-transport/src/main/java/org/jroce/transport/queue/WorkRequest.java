package org.jroce.transport.queue;

import org.agrona.DirectBuffer;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Psn;
import org.jroce.transport.memory.ScatterList;

/** The engine's own copy of a work request (a WQE). It is kept until the request completes, so a resend can use it. */
public final class WorkRequest {
    public static final long MAX_MESSAGE_BYTES = 1L << 30;

    private final ScatterList buffers;
    private Verb verb = Verb.RECEIVE;
    private int flags;
    private long id;
    private long lengthBytes;
    private long remoteAddress;
    private int rkey;
    private int immediate;

    private int firstPsn;
    private int packets;
    private Status localStatus = Status.SUCCESS;

    public WorkRequest(int maxScatterEntries) {
        this.buffers = new ScatterList(maxScatterEntries);
    }

    /** Copies a {@link PostRecord}; false if it has more scatter entries than fit. */
    boolean load(Verb verb, DirectBuffer record, int index, int length) {
        if ((length - PostRecord.HEADER_LENGTH) / PostRecord.ENTRY_LENGTH > buffers.maxEntries()) {
            return false;
        }
        this.verb = verb;
        flags = record.getShort(index + PostRecord.FLAGS);
        id = record.getLong(index + PostRecord.ID);
        remoteAddress = record.getLong(index + PostRecord.REMOTE_ADDRESS);
        rkey = record.getInt(index + PostRecord.RKEY);
        immediate = record.getInt(index + PostRecord.IMMEDIATE);
        buffers.clear();
        for (int entry = index + PostRecord.HEADER_LENGTH;
                entry + PostRecord.ENTRY_LENGTH <= index + length;
                entry += PostRecord.ENTRY_LENGTH) {
            buffers.add(
                    record.getLong(entry + PostRecord.ENTRY_ADDRESS),
                    record.getInt(entry + PostRecord.ENTRY_BYTES),
                    record.getInt(entry + PostRecord.ENTRY_LKEY));
        }
        lengthBytes = buffers.lengthBytes();
        localStatus = Status.SUCCESS;
        return true;
    }

    /** Takes over a receive request, so that its place in the queue is free while the message arrives. */
    public void takeOver(WorkRequest receive) {
        id = receive.id;
        buffers.copyFrom(receive.buffers);
        describeArrival(Verb.RECEIVE, 0);
    }

    /** Says what a receive request came to hold. */
    public void describeArrival(Verb verb, long messageBytes) {
        this.verb = verb;
        this.lengthBytes = messageBytes;
        this.flags = 0;
        this.immediate = 0;
    }

    public void attachImmediate(int value) {
        flags |= PostRecord.FLAG_IMMEDIATE;
        immediate = value;
    }

    public void assignPsns(int firstPsn, int pathMtuBytes) {
        this.firstPsn = firstPsn;
        this.packets = PathMtu.packetsFor(Math.min(lengthBytes, MAX_MESSAGE_BYTES), pathMtuBytes);
    }

    /** Notes an error on this side. It is reported once the requests before this one have completed. */
    public void failLocally(Status status) {
        localStatus = status;
    }

    public Status localStatus() {
        return localStatus;
    }

    public Verb verb() {
        return verb;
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

    public int rkey() {
        return rkey;
    }

    public boolean isSignalled() {
        return (flags & PostRecord.FLAG_SIGNALLED) != 0;
    }

    public boolean hasImmediate() {
        return (flags & PostRecord.FLAG_IMMEDIATE) != 0;
    }

    public int immediate() {
        return immediate;
    }

    public int firstPsn() {
        return firstPsn;
    }

    public int packets() {
        return packets;
    }

    /** The PSN after this request's last. */
    public int endPsn() {
        return Psn.add(firstPsn, packets);
    }

    @Override
    public String toString() {
        String remote = verb == Verb.SEND || verb.isReceive()
                ? ""
                : String.format(" at remote address 0x%x with R_Key 0x%08x", remoteAddress, rkey);
        return verb + " " + id + " of " + lengthBytes + " bytes" + remote;
    }
}
