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
    /** All work is flushed and all packets are dropped, until a reset. */
    ERROR
}
