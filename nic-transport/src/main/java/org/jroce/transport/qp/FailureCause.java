package org.jroce.transport.qp;

import org.jroce.core.wire.Syndrome;

/** Why a QP went into error by itself, as far as verbs tell the reasons apart. */
public enum FailureCause {
    /** One of its own sends failed, and the completion says how. */
    SEND_FAILED,
    INVALID_REQUEST,
    ACCESS_VIOLATION,
    OTHER;

    public static FailureCause of(Verdict refusal) {
        return switch (refusal.syndrome()) {
            case Syndrome.NAK_INVALID_REQUEST -> INVALID_REQUEST;
            case Syndrome.NAK_REMOTE_ACCESS_ERROR -> ACCESS_VIOLATION;
            default -> OTHER;
        };
    }
}
