package org.jroce.transport.rc;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.transport.qp.RequestBuilder;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkQueue;
import org.jroce.transport.schedule.Timer;

/** The requester's other half: it reads responses, completes requests, and decides when to go back. */
final class Completer {
    private final QpContext qp;
    private final Probe probe;
    private final Peer peer;
    private final QpConnection connection;
    private final RequesterPolicy policy;
    private final SendProgress progress;
    private final Requester requester;
    private final Evidence evidence;
    private final Timer ackTimer;

    /** Runs while the send queue has work. A request that the port will not take starts no ACK timer. */
    private final Timer portTimer;

    private final Timer rnrTimer;
    private final ResponseData responseData;

    /** Every response behind a lost one is out of sequence, but the requester goes back only once for each gap. */
    private boolean wentBackForGap;

    private int retriesLeft;
    private int rnrRetriesLeft;

    Completer(QpContext qp, Peer peer, RequesterPolicy policy, SendProgress progress, Requester requester) {
        this.qp = qp;
        this.probe = qp.probe();
        this.peer = peer;
        this.connection = peer.connection();
        this.policy = policy;
        this.progress = progress;
        this.requester = requester;
        this.evidence = new Evidence(qp);
        this.portTimer = new Timer(qp.nic().timers(), this::onPortTimer);
        this.responseData = new ResponseData(qp.domain(), connection.pathMtuBytes());
        this.ackTimer = new Timer(qp.nic().timers(), this::onTimeout);
        this.rnrTimer = new Timer(qp.nic().timers(), requester::onQueueChanged);
        this.retriesLeft = policy.retries();
        this.rnrRetriesLeft = policy.rnrRetries();
    }

    boolean isWaitingForReceiver() {
        return rnrTimer.isArmed();
    }

    /** Called whenever the send queue has changed. */
    void watchPort() {
        boolean hasWork = qp.sendQueue().isReady(qp.sendQueue().head());
        evidence.onQueueChanged(hasWork);
        if (!hasWork) {
            portTimer.cancel();
        } else if (!portTimer.isArmed()) {
            restartPortTimer();
        }
    }

    void onRequestSent(long nowNs) {
        if (!ackTimer.isArmed()) {
            restartAckTimer(nowNs);
        }
    }

    /** A duplicate response, or one for a PSN that was never sent, is dropped (IBA C9-136, C9-138). */
    void onResponse(Packet packet, long nowNs) {
        int psn = packet.psn();
        boolean carriesData = packet.opcode().operation() != Operation.ACK;
        int syndrome = packet.opcode().has(Extension.AETH) ? packet.aeth().syndrome() : Syndrome.ACK;
        // An ACK covers its own PSN. Any other response covers all before its own (IBA 9.7.5.1.2).
        boolean isAck = !carriesData && Syndrome.isAck(syndrome);
        int coveredEnd = isAck ? Psn.next(psn) : psn;

        if (!progress.isOutstanding(psn)) {
            probe.dropped(Counter.STALE_RESPONSE);
        } else if (Syndrome.isReserved(syndrome) || (carriesData && !Syndrome.isAck(syndrome))) {
            probe.dropped(Counter.RX_MALFORMED);
        } else if (progress.skipsResponseBefore(coveredEnd)) {
            onImpliedNak(nowNs);
        } else if (acknowledgeBefore(coveredEnd, nowNs)) {
            if (isAck) {
                probe.count(Counter.RX_ACKS);
            } else if (carriesData) {
                onResponseData(packet, nowNs);
            } else {
                onNak(syndrome, nowNs);
            }
        }
    }

    /** For selective repeat: stores a Middle packet from beyond a gap in the response to the oldest READ. */
    boolean placeEarly(Packet packet) {
        return progress.isOutstanding(packet.psn())
                && qp.sendQueue().oldest().verb() == Verb.READ
                && responseData.store(qp.sendQueue().oldest(), packet) == Status.SUCCESS;
    }

    private void onResponseData(Packet packet, long nowNs) {
        Status status = responseData.store(qp.sendQueue().oldest(), packet);
        if (status == Status.SUCCESS) {
            probe.count(Counter.RX_FETCH_RESPONSES);
            acknowledgeBefore(Psn.next(packet.psn()), nowNs);
        } else {
            qp.suspectPathMtu(packet, connection.pathMtuBytes());
            qp.failSend(status, Diagnosis.unusableResponse(status, packet));
        }
    }

    /** No NAK says that a READ or atomic response was lost: a response from beyond it does (IBA 9.7.5.1.2). */
    private void onImpliedNak(long nowNs) {
        probe.dropped(Counter.EARLY_RESPONSE);
        if (acknowledgeBefore(progress.awaitedResponsePsn(), nowNs) && !wentBackForGap) {
            wentBackForGap = true;
            probe.count(Counter.IMPLIED_NAK_SEQ_ERR);
            retry(Counter.IMPLIED_NAK_SEQ_ERR);
        }
    }

    /** Only a sequence NAK and an RNR NAK lead to a retry. Any other NAK ends the connection (IBA 9.9.2.2). */
    private void onNak(int syndrome, long nowNs) {
        evidence.onNak(syndrome);
        switch (syndrome) {
            case Syndrome.NAK_SEQUENCE_ERROR -> onSequenceNak();
            case Syndrome.NAK_INVALID_REQUEST -> {
                probe.count(Counter.REQ_REMOTE_INVALID_REQUEST);
                qp.failSend(Status.REMOTE_INVALID_REQUEST, Diagnosis.invalidRequest(connection));
            }
            case Syndrome.NAK_REMOTE_ACCESS_ERROR -> {
                probe.count(Counter.REQ_REMOTE_ACCESS_ERRORS);
                qp.failSend(Status.REMOTE_ACCESS_ERROR, Diagnosis.REMOTE_ACCESS);
            }
            case Syndrome.NAK_REMOTE_OPERATIONAL_ERROR -> {
                probe.count(Counter.REQ_REMOTE_OPERATION_ERRORS);
                qp.failSend(Status.REMOTE_OPERATION_ERROR, Diagnosis.REMOTE_OPERATION);
            }
            default -> onRnrNak(syndrome, nowNs);
        }
    }

    private void onSequenceNak() {
        probe.count(Counter.PACKET_SEQ_ERR);
        // Soft-RoCE follows an RNR NAK with a sequence NAK for the same packet. We are going back already.
        if (!isWaitingForReceiver()) {
            retry(Counter.PACKET_SEQ_ERR);
        }
    }

    private void onTimeout() {
        probe.count(Counter.LOCAL_ACK_TIMEOUT_ERR);
        retry(Counter.LOCAL_ACK_TIMEOUT_ERR);
    }

    /** A whole ACK timeout in which the port took nothing costs a retry, as one in which the peer said nothing does. */
    private void onPortTimer() {
        restartPortTimer();
        long timeoutAgoNs = qp.nic().clock().nanoTime() - policy.timeoutNs();
        if (!ackTimer.isArmed() && requester.heldSinceNs() <= timeoutAgoNs) {
            probe.count(Counter.PORT_HELD_TIMEOUT_ERR);
            retry(Counter.PORT_HELD_TIMEOUT_ERR);
        } else if (!ackTimer.isArmed() && peer.sender().unansweredSinceNs() <= timeoutAgoNs) {
            onTimeout(); // A window that a silent peer keeps shut lets no packet out that could time out.
        }
    }

    private void restartPortTimer() {
        if (policy.timeoutNs() > 0) {
            portTimer.arm(qp.nic().clock().nanoTime() + policy.timeoutNs());
        }
    }

    /** A timeout and a sequence NAK each use one retry (IBA C9-142, C9-137). With none left the send fails (C9-143). */
    private void retry(Counter cause) {
        if (retriesLeft == 0) {
            probe.count(Counter.REQ_TRANSPORT_RETRIES_EXCEEDED);
            qp.failSend(
                    Status.RETRY_EXCEEDED,
                    new Diagnosis(qp, connection, policy, evidence).retryExceeded(progress.unackedPsn(), cause));
            return;
        }
        evidence.onRetry();
        retriesLeft--;
        long nowNs = qp.nic().clock().nanoTime();
        if (cause == Counter.LOCAL_ACK_TIMEOUT_ERR && peer.sender().isRepairingSince(nowNs - policy.timeoutNs() / 2)) {
            peer.sender().onRetry(cause, nowNs); // Selective repeat is at work, and going back would only add copies.
            restartAckTimer(nowNs);
        } else {
            goBack(cause);
        }
    }

    /** The wait is at least as long as the NAK asks (IBA C9-130), and RNR retries have their own count (C9-132). */
    private void onRnrNak(int syndrome, long nowNs) {
        probe.count(Counter.RNR_NAK_RETRY_ERR);
        if (isWaitingForReceiver()) {
            return; // A copy of the NAK that we are already obeying.
        }
        if (rnrRetriesLeft == 0) {
            probe.count(Counter.REQ_RNR_RETRIES_EXCEEDED);
            qp.failSend(Status.RNR_RETRY_EXCEEDED, Diagnosis.rnrRetryExceeded(policy));
            return;
        }
        if (policy.rnrRetries() != RequesterPolicy.RNR_FOR_EVER) {
            rnrRetriesLeft--;
        }
        // The NAK shows that the path works, so losses during a long wait for the receiver must not add up.
        retriesLeft = policy.retries();
        rnrTimer.arm(nowNs + Syndrome.rnrDelayNs(syndrome));
        goBack(Counter.RNR_NAK_RETRY_ERR);
    }

    private void goBack(Counter cause) {
        ackTimer.cancel();
        portTimer.cancel();
        probe.wentBack(cause, progress.unackedPsn(), progress.goBack());
        peer.sender().onRetry(cause, qp.nic().clock().nanoTime());
        requester.onQueueChanged();
    }

    /** Returns false if the QP has failed meanwhile. */
    private boolean acknowledgeBefore(int psn, long nowNs) {
        if (psn != progress.unackedPsn()) {
            probe.acknowledged(Psn.previous(psn), Psn.distance(progress.unackedPsn(), psn));
            probe.count(Counter.REQ_COMPLETED_BYTES, progress.payloadBytesBefore(psn));
            progress.acknowledgeBefore(psn);
            peer.sender().onAcknowledged(psn, nowNs);
            retriesLeft = policy.retries();
            rnrRetriesLeft = policy.rnrRetries();
            wentBackForGap = false;
            rnrTimer.cancel();
            evidence.onProgress();
            restartAckTimer(nowNs);
            completeFinishedRequests();
            requester.onQueueChanged();
        }
        return qp.hasRequester();
    }

    /** Completions come in the order of posting, so even a local error waits for the requests before it. */
    void completeFinishedRequests() {
        WorkQueue queue = qp.sendQueue();
        while (!queue.isEmpty()) {
            if (queue.oldest().localStatus() != Status.SUCCESS) {
                RequestBuilder.reportLocalError(qp);
            } else if (progress.isOldestAcknowledged()) {
                qp.completeSend(Status.SUCCESS);
            } else {
                return;
            }
        }
    }

    /** One timer for the whole send queue detects missing responses (IBA C9-139). */
    private void restartAckTimer(long nowNs) {
        if (progress.awaitsAck() && policy.timeoutNs() > 0) {
            ackTimer.arm(nowNs + policy.timeoutNs());
        } else {
            ackTimer.cancel();
        }
    }

    void stop() {
        ackTimer.cancel();
        portTimer.cancel();
        rnrTimer.cancel();
    }

    QpSnapshot.Sending snapshot() {
        return new QpSnapshot.Sending(
                progress.nextPsn(),
                new QpSnapshot.Retries(
                        progress.unackedPsn(), ackTimer.deadlineNs(), rnrTimer.deadlineNs(), retriesLeft));
    }
}
