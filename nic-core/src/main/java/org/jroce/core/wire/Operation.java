package org.jroce.core.wire;

/** What a packet does, whichever part of its message it is. */
public enum Operation {
    SEND,
    WRITE,
    READ,
    COMPARE_SWAP,
    FETCH_ADD,
    READ_RESPONSE,
    ACK,
    ATOMIC_ACK,
    CNP,
    /** Reserved opcodes, and operations that jroce lacks. */
    UNSUPPORTED;

    public boolean isAtomic() {
        return this == COMPARE_SWAP || this == FETCH_ADD;
    }

    /** True for the requests whose response carries data, and stands in for their ACK. */
    public boolean isReadOrAtomic() {
        return this == READ || isAtomic();
    }

    /** Responses go to the requester half of a QP; everything else but a CNP goes to the responder half. */
    public boolean isResponse() {
        return this == READ_RESPONSE || this == ACK || this == ATOMIC_ACK;
    }
}
