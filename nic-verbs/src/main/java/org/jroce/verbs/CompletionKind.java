package org.jroce.verbs;

import org.jroce.transport.queue.Verb;

/** What a completion reports. */
public enum CompletionKind {
    WRITE,
    SEND,
    READ,
    COMPARE_AND_SWAP,
    FETCH_AND_ADD,
    /** The peer's SEND filled a receive request. */
    RECEIVE,
    /** The peer's WRITE with immediate data used up a receive request, and left its buffers alone. */
    RECEIVE_WRITE,
    FLUSH,
    ATOMIC_WRITE,
    BIND_WINDOW,
    LOCAL_INVALIDATE;

    static CompletionKind of(Verb verb) {
        return switch (verb) {
            case WRITE -> WRITE;
            case SEND -> SEND;
            case READ -> READ;
            case COMPARE_SWAP -> COMPARE_AND_SWAP;
            case FETCH_ADD -> FETCH_AND_ADD;
            case FLUSH -> FLUSH;
            case ATOMIC_WRITE -> ATOMIC_WRITE;
            case BIND_WINDOW -> BIND_WINDOW;
            case LOCAL_INVALIDATE -> LOCAL_INVALIDATE;
            case RECEIVE -> RECEIVE;
            case RECEIVE_WRITE -> RECEIVE_WRITE;
        };
    }
}
