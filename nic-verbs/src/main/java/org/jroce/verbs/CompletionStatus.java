package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.jroce.transport.queue.Status;

/**
 * How a work request ended. After any status but {@link #SUCCESS} its QP is in error; {@link QueuePair#failure} says
 * why. The one exception is a UC or UD message that was too long for its receive buffer.
 */
public enum CompletionStatus {
    SUCCESS(Status.SUCCESS),
    /** The length is wrong: too long to send or for the receive buffer, not 8 for an atomic, or not what a READ got. */
    LOCAL_LENGTH_ERROR(Status.LOCAL_LENGTH_ERROR),
    /** A datagram's address handle was closed before it left, or a key could not be invalidated. */
    LOCAL_OPERATION_ERROR(Status.LOCAL_OPERATION_ERROR),
    /** A local buffer's region is closed, of another protection domain, or lacks the access needed. */
    LOCAL_PROTECTION_ERROR(Status.LOCAL_PROTECTION_ERROR),
    /** The QP went into error before this request's turn. */
    FLUSHED(Status.FLUSHED),
    /** The peer's answer was of the wrong kind. */
    BAD_RESPONSE(Status.BAD_RESPONSE),
    /** The peer's WRITE with immediate data had a bad key or range. */
    LOCAL_ACCESS_ERROR(Status.LOCAL_ACCESS_ERROR),
    /** The responder found the request invalid. */
    REMOTE_INVALID_REQUEST(Status.REMOTE_INVALID_REQUEST),
    /** The responder refused the R_Key, the range or the operation. */
    REMOTE_ACCESS_ERROR(Status.REMOTE_ACCESS_ERROR),
    /** The responder could not reach its own memory. */
    REMOTE_OPERATION_ERROR(Status.REMOTE_OPERATION_ERROR),
    /** No acknowledgement came, however often the request was sent. */
    RETRY_EXCEEDED(Status.RETRY_EXCEEDED),
    /** The responder never had a receive request ready. */
    RNR_RETRY_EXCEEDED(Status.RNR_RETRY_EXCEEDED),
    /** A window could not be bound as asked. */
    WINDOW_BIND_ERROR(Status.WINDOW_BIND_ERROR);

    private static final Int2ObjectHashMap<CompletionStatus> BY_CODE = new Int2ObjectHashMap<>();

    static {
        Stream.of(values()).forEach(status -> BY_CODE.put(status.code, status));
    }

    private final int code;

    CompletionStatus(Status status) {
        this.code = status.code();
    }

    static CompletionStatus of(int code) {
        return requireNonNull(BY_CODE.get(code));
    }

    /** The number that libibverbs gives this status. */
    public int code() {
        return code;
    }
}
