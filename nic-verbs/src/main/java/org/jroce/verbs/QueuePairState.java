package org.jroce.verbs;

/** The states of a {@link QueuePair}. */
public enum QueuePairState {
    RESET,
    /** Receives may be posted. */
    INIT,
    /** Ready to receive: the peer's requests are served. */
    RTR,
    /** Ready to send. */
    RTS,
    /** All work is flushed, until a reset. */
    ERROR,
    /** Send queue drained: sends are queued, but none begins. */
    SQD
}
