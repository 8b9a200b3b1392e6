package org.jroce.verbs.internal.core;

import java.util.function.Consumer;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.qp.FailureCause;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.rc.RcQueuePair;
import org.jroce.transport.unreliable.UcQueuePair;
import org.jroce.transport.unreliable.UdQueuePair;
import org.jspecify.annotations.Nullable;

/** A queue pair. It keeps its attributes, and hands them to the engine's {@link QpContext} at each change of state. */
public final class Qp extends VerbsObject {
    public final Pd pd;
    public final QpContext context;

    private QpAttributes attributes = new QpAttributes();
    private Consumer<QpState> stateListener = next -> {};
    private volatile QpState state = QpState.RESET;

    /** @param srq null for a QP with a receive queue of its own */
    public Qp(
            Pd pd,
            Service service,
            Cq sendCq,
            Cq receiveCq,
            @Nullable Srq srq,
            QueueShape sendShape,
            QueueShape receiveShape) {
        super("queue pair");
        sendCq.requireUsableBy(pd);
        receiveCq.requireUsableBy(pd);
        if (srq != null) {
            srq.requireUsable();
            if (!srq.pd.context.equals(pd.context)) {
                throw new IllegalArgumentException("the shared receive queue belongs to another device");
            }
        }
        this.pd = pd;
        this.context = pd.context.engine.createQueuePair(new QpConfig(
                service,
                pd.number,
                sendCq.ring,
                receiveCq.ring,
                sendShape,
                receiveShape,
                srq == null ? null : srq.queue,
                this::onFailure));
        use(pd, sendCq, receiveCq, srq);
    }

    /** Any thread may ask. */
    public QpState state() {
        return state;
    }

    /** For a poster in another process, which cannot ask {@link #state}. */
    public void publishStateTo(Consumer<QpState> poster) {
        stateListener = poster;
    }

    /** The verb Query Queue Pair. */
    public QpAttributes query() {
        return attributes.withState(state).with(QpAttribute.CUR_STATE, QpAttributes.codeOf(state));
    }

    /** The verb Modify Queue Pair. Every change of state that is asked for comes through here. */
    public void modify(QpAttributes change) {
        modify(change, "the application asked for it");
    }

    /** Takes the QP to ERROR, unless it is in RESET or the engine has destroyed it. */
    public void flush(String reason) {
        if (state != QpState.RESET) {
            modify(new QpAttributes().withState(QpState.ERROR), reason);
        }
    }

    /** Takes an RC or UC QP from INIT through RTR to RTS. */
    public void connect(NegotiatedParameters peer) {
        modify(QpAttributes.toRtr(context.service(), peer.connection(), peer.responder()));
        modify(QpAttributes.toRts(context.service(), peer.firstPsn(), peer.requester()));
    }

    private void modify(QpAttributes change, String reason) {
        QpState from = state;
        QpState to = change.stateOr(from);
        Transitions.check(context.service(), from, to, change.given());
        if (change.has(QpAttribute.PATH_MTU)) {
            Arguments.range(
                    "the path MTU on this port", change.pathMtuBytes(), PathMtu.MIN_BYTES, pd.context.pathMtuBytes);
        }
        attributes.update(change);
        if (to != from) {
            enter(to, reason);
            publishState();
        }
        if (to != QpState.RESET && to != QpState.ERROR) {
            applyChangeableAttributes();
        }
    }

    private void enter(QpState next, String reason) {
        switch (next) {
            case RESET -> {
                context.toReset();
                attributes = new QpAttributes();
            }
            case INIT -> context.toInit(attributes.get(QpAttribute.ACCESS_FLAGS));
            case RTR -> toReadyToReceive();
            case RTS -> toReadyToSend(attributes.get(QpAttribute.SQ_PSN));
            case ERROR -> {
                context.toError(reason);
                raiseLastWqeReached();
            }
        }
    }

    private void toReadyToReceive() {
        if (context instanceof RcQueuePair rc) {
            rc.toReadyToReceive(attributes.connection(), attributes.responderPolicy());
        } else if (context instanceof UcQueuePair uc) {
            uc.toReadyToReceive(attributes.connection());
        } else if (context instanceof UdQueuePair ud) {
            ud.toReadyToReceive(attributes.get(QpAttribute.QKEY), pd.context.pathMtuBytes, pd.context.gids);
        }
    }

    private void toReadyToSend(int firstPsn) {
        if (context instanceof RcQueuePair rc) {
            rc.toReadyToSend(firstPsn, attributes.requesterPolicy());
        } else if (context instanceof UcQueuePair uc) {
            uc.toReadyToSend(firstPsn);
        } else if (context instanceof UdQueuePair ud) {
            ud.toReadyToSend(firstPsn);
        }
    }

    /** These attributes may change while the QP runs. */
    private void applyChangeableAttributes() {
        context.grant(attributes.get(QpAttribute.ACCESS_FLAGS));
        if (context instanceof UdQueuePair ud) {
            ud.changeQkey(attributes.get(QpAttribute.QKEY));
        } else if (context instanceof RcQueuePair rc && state != QpState.INIT) {
            rc.changeRnrTimer(attributes.get(QpAttribute.MIN_RNR_TIMER));
        }
    }

    private void onFailure(FailureCause cause, String reason) {
        publishState();
        raise(
                switch (cause) {
                    case SEND_FAILED -> EventType.QP_SEND_ERR;
                    case INVALID_REQUEST -> EventType.QP_REQ_ERR;
                    case ACCESS_VIOLATION -> EventType.QP_ACCESS_ERR;
                    case OTHER -> EventType.QP_FATAL;
                },
                reason);
        raiseLastWqeReached();
    }

    private void publishState() {
        state = context.state();
        stateListener.accept(state);
    }

    private void raiseLastWqeReached() {
        if (!context.ownsReceiveQueue()) {
            raise(EventType.QP_LAST_WQE_REACHED, "the QP takes no more requests from its shared receive queue");
        }
    }

    @Override
    protected void release() {
        pd.context.engine.destroy(context);
        state = QpState.RESET;
    }
}
