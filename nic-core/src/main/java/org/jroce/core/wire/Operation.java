package org.jroce.core.wire;

/** What a packet does, whichever part of its message it is. */
public enum Operation {
    SEND,
    WRITE,
    READ,
    COMPARE_SWAP,
    FETCH_ADD,
    FLUSH,
    ATOMIC_WRITE,
    READ_RESPONSE,
    ACK,
    ATOMIC_ACK,
    CNP,
    /** jroce's own: tells a sender which packets have arrived, and what they met on the way. */
    FEEDBACK,
    /** Reserved opcodes, and operations that jroce lacks. */
    UNSUPPORTED;

    /** True for the two atomics that return the old value. */
    public boolean isAtomic() {
        return this == COMPARE_SWAP || this == FETCH_ADD;
    }

    /**
     * True for the requests that hold a responder resource, and whose own response stands in for their ACK. FLUSH and
     * ATOMIC WRITE are among them: each is answered as a READ of no bytes is.
     */
    public boolean isReadOrAtomic() {
        return this == READ || isAtomic() || this == FLUSH || this == ATOMIC_WRITE;
    }

    /** True for the packets that are about other packets, and belong to no transport service. */
    public boolean isNotification() {
        return this == CNP || this == FEEDBACK;
    }

    /** Responses go to the requester half of a QP; everything else but a notification goes to the responder half. */
    public boolean isResponse() {
        return this == READ_RESPONSE || this == ACK || this == ATOMIC_ACK;
    }
}
