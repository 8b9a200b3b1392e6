package org.jroce.verbs;

import java.util.OptionalInt;
import org.jroce.transport.cm.CmFailure;

/** An RDMA CM connection did not come about. The message says why, and is fit to show to a user. */
public final class ConnectionException extends RuntimeException {
    /** The reject reason when nobody listens on the port. */
    public static final int NO_LISTENER = 8;

    /** The reject reason when the peer's application refused. */
    public static final int REFUSED_BY_APPLICATION = 28;

    private final int rejectReason;
    private final byte[] privateData;

    ConnectionException(CmFailure failure) {
        super(failure.message());
        this.rejectReason = failure.rejectReason();
        this.privateData = failure.privateData().toBytes();
    }

    /** The number that the peer's REJ gave; empty if none came. */
    public OptionalInt rejectReason() {
        return rejectReason == 0 ? OptionalInt.empty() : OptionalInt.of(rejectReason);
    }

    /** A copy of the private data that came with the rejection, followed by zeros. */
    public byte[] privateData() {
        return privateData.clone();
    }
}
