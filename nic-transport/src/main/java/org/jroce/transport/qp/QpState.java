package org.jroce.transport.qp;

/** The states of a queue pair, in the order in which it is brought up. */
public enum QpState {
    RESET,
    /** Receives may be posted. */
    INIT,
    /** Ready to receive: the responder works. */
    RTR,
    /** Ready to send: the requester works too. */
    RTS,
    /** Send queue drained: the sends that have begun are finished, and the others wait for RTS. */
    SQD,
    /** All work is flushed and all packets are dropped, until a reset. */
    ERROR
}
