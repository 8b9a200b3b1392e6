package org.jroce.transport.queue;

/** How a work request ended, with the numbers of {@code ibv_wc_status}. */
public enum Status {
    SUCCESS(0),
    LOCAL_LENGTH_ERROR(1),
    LOCAL_OPERATION_ERROR(2),
    LOCAL_PROTECTION_ERROR(4),
    FLUSHED(5),
    WINDOW_BIND_ERROR(6),
    BAD_RESPONSE(7),
    LOCAL_ACCESS_ERROR(8),
    REMOTE_INVALID_REQUEST(9),
    REMOTE_ACCESS_ERROR(10),
    REMOTE_OPERATION_ERROR(11),
    RETRY_EXCEEDED(12),
    RNR_RETRY_EXCEEDED(13);

    private final int code;

    Status(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }
}
