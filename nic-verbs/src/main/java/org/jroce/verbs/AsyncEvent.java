package org.jroce.verbs;

import org.jroce.verbs.internal.core.EventType;

/** Something that happened by itself, outside any completion. Immutable. */
public final class AsyncEvent {
    /** What happened. Later releases may add kinds. */
    public enum Kind {
        /** A {@link QueuePair} went into error without being asked to. */
        QUEUE_PAIR_ERROR,
        /** A {@link CompletionQueue} was full and lost a completion. */
        COMPLETION_QUEUE_OVERRUN,
        /** A {@link SharedReceiveQueue} fell below its limit. */
        SHARED_RECEIVE_QUEUE_LOW,
        /** The {@link Device}'s interface was taken down or lost its carrier. Its QPs go on trying. */
        PORT_ERROR,
        /** The {@link Device}'s interface is up again. */
        PORT_ACTIVE,
        /** {@link Device#addresses} has changed. */
        ADDRESSES_CHANGED,
        /**
         * A {@link Connection} has ended: either end disconnected, or the handshake failed. Reported only after
         * {@link Device#subscribe}, and not when the application closes the connection itself.
         */
        DISCONNECTED,
        /**
         * A {@link QueuePair} in error will take no more requests from its {@link SharedReceiveQueue}. Reported only
         * after {@link Device#subscribe}.
         */
        LAST_WQE_REACHED,
        /** After {@link QueuePair#drain}, the sends that had begun are complete. */
        SEND_QUEUE_DRAINED;

        static Kind of(EventType type) {
            return switch (type) {
                case QP_FATAL, QP_REQ_ERR, QP_ACCESS_ERR, QP_SEND_ERR -> QUEUE_PAIR_ERROR;
                case QP_LAST_WQE_REACHED -> LAST_WQE_REACHED;
                case SQ_DRAINED -> SEND_QUEUE_DRAINED;
                case CQ_ERR -> COMPLETION_QUEUE_OVERRUN;
                case SRQ_LIMIT_REACHED -> SHARED_RECEIVE_QUEUE_LOW;
                case PORT_ERR -> PORT_ERROR;
                case PORT_ACTIVE -> PORT_ACTIVE;
                case GID_CHANGE -> ADDRESSES_CHANGED;
            };
        }
    }

    private final Kind kind;
    private final AutoCloseable source;
    private final String message;

    AsyncEvent(Kind kind, AutoCloseable source, String message) {
        this.kind = kind;
        this.source = source;
        this.message = message;
    }

    public Kind kind() {
        return kind;
    }

    /** The QP, queue, connection or device that it happened to, which may have been closed since. */
    public AutoCloseable source() {
        return source;
    }

    /** What happened, in words for a user. */
    public String message() {
        return message;
    }

    @Override
    public String toString() {
        return kind + ": " + message;
    }
}
