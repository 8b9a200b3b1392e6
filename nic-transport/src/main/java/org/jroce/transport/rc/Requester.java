package org.jroce.transport.rc;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Packet;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.RequestBuilder;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.SendWindow;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/** Sends the send queue's requests, packet by packet. A resend is no different: it is built again from the queue. */
final class Requester extends PacketSource {
    private final QpContext qp;
    private final Peer peer;
    private final RequestBuilder builder;
    private final int initiatorDepth;
    private final SendWindow peerWindow;
    private final SendWindow.Share window;
    private final SendProgress progress;
    private final Completer completer;
    private boolean stopped;

    Requester(QpContext qp, Peer peer, int firstPsn, RequesterPolicy policy) {
        super(qp.nic().scheduler(), Lane.DATA, qp.nic().scheduler().queueOf(peer.envelope()));
        QpConnection connection = peer.connection();
        this.qp = qp;
        this.peer = peer;
        this.builder = new RequestBuilder(qp, connection.pathMtuBytes());
        this.initiatorDepth = ResponderPolicy.roundUp(policy.initiatorDepth());
        this.peerWindow = qp.nic().windows().join(connection.route().remoteGid(), peer.priority());
        this.window = peerWindow.new Share(this::wake);
        this.progress = new SendProgress(qp.sendQueue(), window, connection.pathMtuBytes(), firstPsn);
        this.completer = new Completer(qp, peer, policy, progress, this);
        peer.rateLimiter().wakeOnRelease(this);
    }

    SendProgress progress() {
        return progress;
    }

    Completer completer() {
        return completer;
    }

    /** Called when a request is posted, and when the completer has moved the place to send from. */
    void onQueueChanged() {
        if (!stopped) {
            window.setBusy(qp.sendQueue().isReady(qp.sendQueue().head()));
            completer.watchPort();
            wake();
        }
    }

    void stop() {
        stopped = true;
        peer.rateLimiter().forget(this);
        completer.stop();
        window.leaveLine();
        window.hold(0);
        window.setBusy(false);
        qp.nic().windows().leave(peer.connection().route().remoteGid(), peer.priority());
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        WorkRequest request = nextRequestToSend();
        if (request == null || mustWait(request) || !peer.allowsRequest(nowNs)) {
            window.leaveLine();
            return false;
        }
        int windowRoom = progress.windowRoom();
        if (windowRoom == 0) {
            peerWindow.onBlocked(nowNs);
            return false;
        }
        Packet packet =
                builder.build(transmitter, peer.envelope(), peer.connection().remoteQpn(), request, progress.nextPsn());
        if (packet == null) {
            window.leaveLine();
            completer.completeFinishedRequests();
            return false;
        }
        boolean ackRequested = packet.opcode().position().endsMessage()
                || windowRoom == 1
                || progress.packetsSinceAckRequest() + 1 >= peerWindow.packetsPerAck()
                || peer.sender().wantsAcks();
        packet.bth().ackRequest(ackRequested);
        peer.sender().sendData(transmitter, nowNs);

        qp.probe().count(Counter.TX_REQUEST_PACKETS);
        if (progress.isResending()) {
            qp.probe().count(Counter.RETRANSMITTED_PACKETS);
        }
        progress.onSent(ackRequested);
        completer.onRequestSent(nowNs);
        return true;
    }

    /** A bind or a local invalidate sends nothing, and is carried out as it is passed. */
    private @Nullable WorkRequest nextRequestToSend() {
        while (!stopped && !completer.isWaitingForReceiver()) {
            WorkRequest request = progress.currentRequest();
            if (request == null || !request.verb().isLocal()) {
                return request;
            }
            if (mustWait(request) || (request.isFenced() && request.awaitsLocalExecution() && !progress.isAtOldest())) {
                return null;
            }
            request.executeLocally(qp.domain());
            progress.passLocalRequest();
            completer.completeFinishedRequests();
            onQueueChanged();
        }
        return null;
    }

    /**
     * Whether the request waits for earlier ones to complete. A resend has been through this before. See IBA C9-31 for
     * the fence, and 12.7.30 for the initiator depth.
     */
    private boolean mustWait(WorkRequest request) {
        if (request.localStatus() != Status.SUCCESS) {
            return true;
        }
        int outstanding = progress.isResending() ? 0 : progress.readsAndAtomicsOutstanding();
        return (request.isFenced() && outstanding > 0) || (request.isReadOrAtomic() && outstanding >= initiatorDepth);
    }
}
