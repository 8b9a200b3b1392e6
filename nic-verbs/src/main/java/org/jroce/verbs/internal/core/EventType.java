package org.jroce.verbs.internal.core;

/** The asynchronous events, with the names that {@code ibv_event_type} gives them. */
public enum EventType {
    CQ_ERR,
    QP_FATAL,
    QP_REQ_ERR,
    QP_ACCESS_ERR,
    /** A send failed and took its QP to ERROR. libibverbs has no such event, since the completion says so. */
    QP_SEND_ERR,
    /** A QP in ERROR will take no more requests from its SRQ. */
    QP_LAST_WQE_REACHED,
    SRQ_LIMIT_REACHED,
    PORT_ACTIVE,
    PORT_ERR,
    GID_CHANGE
}
