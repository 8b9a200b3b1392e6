package org.jroce.transport.unreliable;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.transport.qp.RequestBuilder;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/**
 * Sends a UC or UD send queue. Nothing is acknowledged, so a request is complete once its last packet has left (IBA
 * C9-180).
 */
abstract class UnreliableSender extends PacketSource {
    private final QpContext qp;
    final RateLimiter limiter;
    private final int pathMtuBytes;
    private int nextPsn;
    private boolean inMessage;
    private boolean stopped;

    UnreliableSender(QpContext qp, RateLimiter limiter, int queue, int pathMtuBytes, int firstPsn) {
        super(qp.nic().scheduler(), Lane.DATA, queue);
        this.qp = qp;
        this.pathMtuBytes = pathMtuBytes;
        this.nextPsn = firstPsn;
        this.limiter = limiter;
        limiter.wakeOnRelease(this);
    }

    /** Builds the request's packet with this PSN, or notes in the request why it cannot and returns null. */
    abstract @Nullable Packet build(Transmitter transmitter, WorkRequest request, int psn);

    boolean allowsSending(long nowNs) {
        return limiter.allowsSending(0, nowNs);
    }

    final void stop() {
        stopped = true;
        limiter.stop();
    }

    @Override
    protected final boolean transmit(Transmitter transmitter, long nowNs) {
        executeLocalRequests();
        if (!hasRequest() || !allowsSending(nowNs)) {
            return false;
        }
        WorkRequest request = qp.sendQueue().oldest();
        if (!inMessage) {
            request.assignPsns(nextPsn, pathMtuBytes);
        }
        if (build(transmitter, request, nextPsn) == null) {
            RequestBuilder.reportLocalError(qp);
            return false;
        }
        Packet sent = transmitter.send(qp.probe());
        limiter.onSent(sent, nowNs);
        qp.probe().count(Counter.REQ_COMPLETED_BYTES, sent.payloadLength());
        qp.probe().count(Counter.TX_REQUEST_PACKETS);
        nextPsn = Psn.next(nextPsn);
        inMessage = nextPsn != request.endPsn();
        if (!inMessage) {
            qp.completeSend(Status.SUCCESS);
        }
        return true;
    }

    private boolean hasRequest() {
        return !stopped && qp.sendQueue().isReady(qp.sendQueue().head());
    }

    private void executeLocalRequests() {
        while (hasRequest() && qp.sendQueue().oldest().verb().isLocal()) {
            WorkRequest request = qp.sendQueue().oldest();
            request.executeLocally(qp.domain());
            if (request.localStatus() == Status.SUCCESS) {
                qp.completeSend(Status.SUCCESS);
            } else {
                RequestBuilder.reportLocalError(qp);
            }
        }
    }

    final long firstUnstarted() {
        return qp.sendQueue().head() + (inMessage ? 1 : 0);
    }

    final QpSnapshot.Sending snapshot() {
        return new QpSnapshot.Sending(nextPsn, null);
    }
}
