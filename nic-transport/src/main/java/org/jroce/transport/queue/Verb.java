package org.jroce.transport.queue;

import java.util.List;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Service;
import org.jspecify.annotations.Nullable;

/** What a work request asks for, or what a completion reports. The codes are those of the records in the rings. */
public enum Verb {
    WRITE(0, Operation.WRITE),
    SEND(1, Operation.SEND),
    /** As a request, room for the peer's message; as a completion, a SEND that filled it. */
    RECEIVE(2, Operation.UNSUPPORTED),
    /** Only a completion: a WRITE with immediate data used up a receive request. */
    RECEIVE_WRITE(3, Operation.UNSUPPORTED),
    READ(4, Operation.READ),
    COMPARE_SWAP(5, Operation.COMPARE_SWAP),
    FETCH_ADD(6, Operation.FETCH_ADD),
    FLUSH(7, Operation.FLUSH),
    ATOMIC_WRITE(8, Operation.ATOMIC_WRITE),
    BIND_WINDOW(9, Operation.UNSUPPORTED),
    LOCAL_INVALIDATE(10, Operation.UNSUPPORTED);

    private static final List<Verb> BY_CODE = List.of(values());

    private final int code;
    private final Operation operation;

    Verb(int code, Operation operation) {
        this.code = code;
        this.operation = operation;
    }

    public static @Nullable Verb of(int code) {
        return code >= 0 && code < BY_CODE.size() ? BY_CODE.get(code) : null;
    }

    public int code() {
        return code;
    }

    /** What the requester puts on the wire for it. */
    public Operation operation() {
        return operation;
    }

    public boolean isReceive() {
        return this == RECEIVE || this == RECEIVE_WRITE;
    }

    /** True for the requests that take their turn in a send queue, but send no packet. */
    public boolean isLocal() {
        return this == BIND_WINDOW || this == LOCAL_INVALIDATE;
    }

    public boolean canBeSentOn(Service service) {
        return switch (this) {
            case SEND -> true;
            case WRITE, BIND_WINDOW, LOCAL_INVALIDATE -> service.isConnected();
            case READ, COMPARE_SWAP, FETCH_ADD, FLUSH, ATOMIC_WRITE -> service.isReliable();
            case RECEIVE, RECEIVE_WRITE -> false;
        };
    }
}
