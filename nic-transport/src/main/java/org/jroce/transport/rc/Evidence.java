package org.jroce.transport.rc;

import static java.util.Objects.requireNonNull;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.transport.qp.QpContext;
import org.jspecify.annotations.Nullable;

/**
 * What a requester has seen during its present wait, which began when it was given work or last got further. Nothing
 * from before that, or from another QP, may be named as the cause of its failure.
 */
final class Evidence {
    static final int NO_NAK = -1;

    private final QpContext qp;
    private boolean isWaiting;
    private boolean wasEverAcknowledged;
    private long packetsBefore;
    private int lastNak = NO_NAK;
    private boolean hasRetried;

    /** Made at the first retry, since asking the link for its losses takes a system call. */
    private @Nullable Counters deviceAtFirstRetry;

    Evidence(QpContext qp) {
        this.qp = qp;
    }

    void onQueueChanged(boolean hasWork) {
        if (hasWork && !isWaiting) {
            restart();
        }
        isWaiting = hasWork;
    }

    void onProgress() {
        wasEverAcknowledged = true;
        restart();
    }

    void onNak(int syndrome) {
        lastNak = syndrome;
    }

    void onRetry() {
        if (!hasRetried) {
            hasRetried = true;
            if (deviceAtFirstRetry == null) {
                deviceAtFirstRetry = new Counters();
            }
            deviceAtFirstRetry.copyFrom(qp.nic().counters());
        }
    }

    private void restart() {
        qp.probe().forgetDrops();
        packetsBefore = qp.probe().counters().get(Counter.RX_PACKETS);
        lastNak = NO_NAK;
        hasRetried = false;
    }

    boolean wasEverAcknowledged() {
        return wasEverAcknowledged;
    }

    /** The good packets of any kind that have come from the peer. */
    long packets() {
        return qp.probe().counters().get(Counter.RX_PACKETS) - packetsBefore;
    }

    /** The syndrome, or {@link #NO_NAK}. */
    int lastNak() {
        return lastNak;
    }

    Counters ownDrops() {
        return qp.probe().recentDrops();
    }

    Counters deviceSinceFirstRetry() {
        return hasRetried ? qp.nic().counters().since(requireNonNull(deviceAtFirstRetry)) : new Counters();
    }
}
