package org.jroce.verbs.internal.core;

/** The asynchronous events, with the names and numbers that {@code ibv_event_type} gives them. */
public enum EventType {
    CQ_ERR(0),
    QP_FATAL(1),
    QP_REQ_ERR(2),
    QP_ACCESS_ERR(3),
    /** A send failed and took its QP to ERROR. libibverbs has no such event, since the completion says so. */
    QP_SEND_ERR(-1),
    /** A QP in ERROR will take no more requests from its SRQ. */
    QP_LAST_WQE_REACHED(16),
    /** A QP in SQD has finished the sends that had begun. */
    SQ_DRAINED(5),
    SRQ_LIMIT_REACHED(15),
    PORT_ACTIVE(9),
    PORT_ERR(10),
    GID_CHANGE(18);

    private final int code;

    EventType(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }
}
