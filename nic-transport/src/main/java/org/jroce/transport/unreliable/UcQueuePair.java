package org.jroce.transport.unreliable;

import static java.util.Objects.requireNonNull;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.transport.qp.InboundMessage;
import org.jroce.transport.qp.Nic;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.qp.RequestBuilder;
import org.jroce.transport.qp.Verdict;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/** An unreliable connection: SENDs and WRITEs of any length, of which a message that loses a packet is lost whole. */
public final class UcQueuePair extends QpContext {
    private @Nullable Peer peer;
    private @Nullable InboundMessage message;
    private @Nullable UcSender sender;
    private int expectedPsn;

    public UcQueuePair(Nic nic, int qpn, QpConfig config) {
        super(nic, qpn, config);
    }

    public void toReadyToReceive(QpConnection connection) {
        advance(QpState.INIT, QpState.RTR);
        peer = new Peer(this, connection, null);
        message = new InboundMessage(this, connection.pathMtuBytes());
        expectedPsn = connection.expectedPsn();
    }

    public void toReadyToSend(int firstPsn) {
        advance(QpState.RTR, QpState.RTS);
        sender = new UcSender(requireNonNull(peer), firstPsn);
    }

    @Override
    protected void receive(Packet packet, long nowNs) {
        if (requireNonNull(peer).admit(packet, nowNs)) {
            place(requireNonNull(message), packet);
        }
    }

    /** A gap drops the open message (IBA C9-183, C9-186), and a First or Only packet sets the PSN anew (C9-184). */
    private void place(InboundMessage message, Packet packet) {
        boolean inSequence = packet.psn() == expectedPsn;
        expectedPsn = Psn.next(packet.psn());
        if (packet.opcode().position().startsMessage()) {
            message.discard(); // The start of a message is always taken, whatever was lost before it.
        } else if (!inSequence || message.checkOpcodeOrder(packet.opcode()) != Verdict.ACCEPTED) {
            message.discard();
            probe().dropped(Counter.OUT_OF_SEQUENCE);
            return;
        }
        Verdict verdict = message.accept(packet, ownTarget());
        if (verdict != Verdict.ACCEPTED) {
            message.dropInSilence(verdict);
        } else {
            probe().accepted(packet.psn());
        }
    }

    @Override
    protected void onSendPosted() {
        requireNonNull(sender).wake();
    }

    @Override
    protected long firstUnstartedSend() {
        return requireNonNull(sender).firstUnstarted();
    }

    @Override
    protected void stop(QpState next) {
        if (sender != null) {
            sender.stop();
        }
        if (peer != null) {
            peer.stop();
        }
        if (message != null && next == QpState.ERROR) {
            message.discard();
            message.finish(Status.FLUSHED);
        }
        sender = null;
        peer = null;
        message = null;
    }

    @Override
    public @Nullable Peer peer() {
        return peer;
    }

    @Override
    protected QpSnapshot.@Nullable Sending sending() {
        return sender == null ? null : sender.snapshot();
    }

    @Override
    protected QpSnapshot.@Nullable Receiving receiving() {
        return message == null ? null : message.snapshot(expectedPsn, null);
    }

    private final class UcSender extends UnreliableSender {
        private final Peer to;
        private final RequestBuilder builder;

        UcSender(Peer to, int firstPsn) {
            super(
                    UcQueuePair.this,
                    to.rateLimiter(),
                    nic().scheduler().queueOf(to.envelope()),
                    to.connection().pathMtuBytes(),
                    firstPsn);
            this.to = to;
            this.builder = new RequestBuilder(UcQueuePair.this, to.connection().pathMtuBytes());
        }

        @Override
        @Nullable
        Packet build(Transmitter transmitter, WorkRequest request, int psn) {
            return builder.build(transmitter, to.envelope(), to.connection().remoteQpn(), request, psn);
        }
    }
}
