package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.SendWindow;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/** Cuts the send queue's messages into request packets. A resend is no different: it is built again from the queue. */
final class Requester extends PacketSource {
    private final QueuePair qp;
    private final Outbound outbound;
    private final RateLimiter rateLimiter;
    private final int pathMtuBytes;
    private final int packetsPerAck;
    private final SendWindow.Share window;
    private final SendProgress progress;
    private final Completer completer;
    private boolean stopped;

    Requester(
            QueuePair qp,
            Connection connection,
            Outbound outbound,
            RateLimiter rateLimiter,
            int firstPsn,
            RetryPolicy policy) {
        super(qp.nic().scheduler(), Lane.DATA, outbound.priority());
        SendWindow peerWindow = qp.nic().windowTo(connection.route().remoteGid());
        this.qp = qp;
        this.outbound = outbound;
        this.rateLimiter = rateLimiter;
        this.pathMtuBytes = connection.pathMtuBytes();
        this.packetsPerAck = peerWindow.packetsPerAck();
        this.window = peerWindow.new Share(this::wake);
        this.progress = new SendProgress(qp.sendQueue(), window, pathMtuBytes, firstPsn);
        this.completer = new Completer(qp, connection, policy, progress, this::onQueueChanged);
        rateLimiter.wakeOnRelease(this);
    }

    Completer completer() {
        return completer;
    }

    /** Called when a request is posted, and when the completer has moved the place to send from. */
    void onQueueChanged() {
        window.setBusy(!qp.sendQueue().isEmpty());
        wake();
    }

    void stop() {
        stopped = true;
        completer.stop();
        window.leaveLine();
        window.hold(0);
        window.setBusy(false);
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        WorkRequest request = stopped || completer.isWaitingForReceiver() ? null : progress.currentRequest();
        if (request == null || request.localStatus() != Status.SUCCESS || !rateLimiter.allowsSending(nowNs)) {
            window.leaveLine();
            return false;
        }
        int windowRoom = progress.windowRoom();
        if (windowRoom == 0) {
            return false;
        }
        Packet packet = build(transmitter, request);
        if (packet == null) {
            window.leaveLine();
            completer.completeFinishedRequests();
            return false;
        }
        boolean ackRequested = packet.opcode().position().endsMessage()
                || windowRoom == 1
                || progress.packetsSinceAckRequest() + 1 >= packetsPerAck;
        packet.bth().ackRequest(ackRequested);
        rateLimiter.onSent(transmitter.send(qp.probe()), nowNs);

        qp.probe().count(Counter.TX_REQUEST_PACKETS);
        if (progress.isResending()) {
            qp.probe().count(Counter.RETRANSMITTED_PACKETS);
        }
        progress.onSent(ackRequested);
        completer.onRequestSent(nowNs);
        return true;
    }

    /** Builds the request's next packet, or notes in the request why it cannot and returns null. */
    private @Nullable Packet build(Transmitter transmitter, WorkRequest request) {
        int index = Psn.distance(request.firstPsn(), progress.nextPsn());
        if (request.lengthBytes() > WorkRequest.MAX_MESSAGE_BYTES) {
            request.failLocally(Status.LOCAL_LENGTH_ERROR);
            return null;
        }
        if (index == 0 && !request.buffers().isAccessible(qp.domain(), Rights.LOCAL_READ)) {
            request.failLocally(Status.LOCAL_PROTECTION_ERROR);
            return null;
        }
        Position position = Position.of(index, request.packets());
        Opcode opcode = Opcode.of(Service.RC, request.verb().operation(), position, request.hasImmediate());
        long offset = (long) index * pathMtuBytes;
        int payloadLength = (int) Math.min(pathMtuBytes, request.lengthBytes() - offset);

        Packet packet = outbound.begin(transmitter, opcode, progress.nextPsn(), payloadLength);
        if (opcode.has(Extension.RETH)) {
            packet.reth().write(request.remoteAddress(), request.rkey(), request.lengthBytes());
        }
        if (opcode.has(Extension.IMMEDIATE)) {
            packet.immediate(request.immediate());
        }
        if (!request.buffers().gather(qp.domain(), offset, packet)) {
            request.failLocally(Status.LOCAL_PROTECTION_ERROR); // Deregistered in mid-message.
            return null;
        }
        return packet;
    }

    @Override
    public String toString() {
        return "requester: " + progress;
    }
}
