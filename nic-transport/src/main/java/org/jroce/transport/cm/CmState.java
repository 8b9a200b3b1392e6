package org.jroce.transport.cm;

/** Where a {@link CmId} stands. */
public enum CmState {
    /** We have asked, and wait for the answer. */
    REQ_SENT,
    /** The peer has asked, and the application has yet to decide. */
    REQ_RECEIVED,
    REP_SENT,
    /** The peer has accepted, and the application has yet to make its QP ready. */
    REP_RECEIVED,
    ESTABLISHED,
    DREQ_SENT,
    CLOSED
}
