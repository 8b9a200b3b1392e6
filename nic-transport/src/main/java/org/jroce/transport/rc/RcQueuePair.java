package org.jroce.transport.rc;

import static java.util.Objects.requireNonNull;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Position;
import org.jroce.transport.delivery.PacketSink;
import org.jroce.transport.qp.Nic;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.transport.qp.QpState;
import org.jspecify.annotations.Nullable;

/**
 * A reliable connection. Its responder half exists from RTR on, and its requester half from RTS on.
 *
 * <pre>
 * send queue  -&gt; Requester -&gt;  requests             ==&gt; the peer's Responder
 * completions &lt;- Completer &lt;-  ACKs and NAKs        &lt;== its Acknowledger
 *                              READ and atomic data &lt;== its ResponderResources
 * </pre>
 */
public class RcQueuePair extends QpContext {
    private @Nullable Peer peer;
    private @Nullable Responder responder;
    private @Nullable Requester requester;

    public RcQueuePair(Nic nic, int qpn, QpConfig config) {
        super(nic, qpn, config);
    }

    public void toReadyToReceive(QpConnection connection, ResponderPolicy policy) {
        advance(QpState.INIT, QpState.RTR);
        peer = new Peer(this, connection, new ExtensionSink());
        responder = new Responder(this, peer, policy);
    }

    public void toReadyToSend(int firstPsn, RequesterPolicy policy) {
        advance(QpState.RTR, QpState.RTS);
        requester = new Requester(this, requireNonNull(peer), firstPsn, policy);
    }

    /** In state SQD, once the send queue has drained. Nothing is in flight, so only the next PSN has to be kept. */
    public void changePolicy(RequesterPolicy policy) {
        Requester drained = requireNonNull(requester);
        drained.stop();
        requester = new Requester(this, requireNonNull(peer), drained.progress().nextPsn(), policy);
    }

    @Override
    protected long firstUnstartedSend() {
        return requireNonNull(requester).progress().firstUnnumbered();
    }

    /** From RTR on. */
    public void changeRnrTimer(int code) {
        requireNonNull(responder).changeRnrTimer(code);
    }

    @Override
    protected void receive(Packet packet, long nowNs) {
        if (requireNonNull(peer).admit(packet, nowNs)) {
            dispatch(packet, nowNs);
        }
    }

    private void dispatch(Packet packet, long nowNs) {
        if (!packet.opcode().operation().isResponse()) {
            requireNonNull(responder).onRequest(packet);
        } else if (requester != null) {
            requester.completer().onResponse(packet, nowNs);
        } else {
            probe().dropped(Counter.RX_QP_NOT_READY);
        }
    }

    @Override
    protected void onSendPosted() {
        requireNonNull(requester).onQueueChanged();
    }

    @Override
    protected void stop(QpState next) {
        if (requester != null) {
            requester.stop();
            requester = null;
        }
        if (responder != null) {
            responder.stop(next);
        }
        if (next == QpState.RESET) {
            responder = null;
            peer = null;
        }
    }

    @Override
    public @Nullable Peer peer() {
        return peer;
    }

    @Override
    protected QpSnapshot.@Nullable Sending sending() {
        return requester == null ? null : requester.completer().snapshot();
    }

    @Override
    protected QpSnapshot.@Nullable Receiving receiving() {
        return responder == null ? null : responder.snapshot();
    }

    /** Packets with jroce's extension reach the two halves through here. */
    private final class ExtensionSink implements PacketSink {
        /** One packet may release many that were waiting, and any of them may end the QP. */
        @Override
        public void onInOrder(Packet packet, long nowNs) {
            if (state() != QpState.ERROR) {
                dispatch(packet, nowNs);
            }
        }

        /** The last packet of a message always waits for its turn, because programs poll its last byte. */
        @Override
        public boolean placeEarly(Packet packet) {
            if (packet.opcode().position() != Position.MIDDLE) {
                return false;
            }
            return packet.opcode().operation().isResponse()
                    ? requester != null && requester.completer().placeEarly(packet)
                    : requireNonNull(responder).placeEarly(packet);
        }
    }
}
