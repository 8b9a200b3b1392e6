package org.jroce.verbs.internal.core;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.qp.FailureCause;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.rc.RcQueuePair;
import org.jroce.transport.unreliable.UcQueuePair;
import org.jroce.transport.unreliable.UdQueuePair;
import org.jspecify.annotations.Nullable;

/** A queue pair. It keeps its attributes, and hands them to the engine's {@link QpContext} at each change of state. */
public final class Qp extends VerbsObject {
    public final Pd pd;
    public final QpContext context;

    private final Map<Gid, GroupAttachment> groups = new HashMap<>();
    private QpAttributes attributes = new QpAttributes();
    private Consumer<QpState> stateListener = next -> {};
    private @Nullable AutoCloseable qpnClaim;
    private volatile QpState state = QpState.RESET;

    /**
     * What Create Queue Pair takes.
     *
     * @param srq null for a QP with a receive queue of its own
     * @param qpn null to have the device choose
     */
    public record InitAttributes(
            Service service,
            Cq sendCq,
            Cq receiveCq,
            @Nullable Srq srq,
            QueueShape sendShape,
            QueueShape receiveShape,
            @Nullable Integer qpn) {}

    public Qp(Pd pd, InitAttributes init) {
        this(pd, init, null);
    }

    /** The end of an XRC connection that serves requests. It has no queues of its own. */
    public static Qp xrcTarget(Xrcd xrcd) {
        xrcd.requireUsable();
        QueueShape none = new QueueShape(0, PostRecord.MAX_ENTRIES, 0);
        return new Qp(xrcd.pd, new InitAttributes(Service.XRC, xrcd.cq, xrcd.cq, null, none, none, null), xrcd);
    }

    private Qp(Pd pd, InitAttributes init, @Nullable Xrcd xrcd) {
        super("queue pair");
        init.sendCq.requireUsableBy(pd);
        init.receiveCq.requireUsableBy(pd);
        Srq srq = init.srq;
        if (srq != null) {
            srq.requireUsable();
            if (!srq.pd.context.equals(pd.context)) {
                throw new IllegalArgumentException("the shared receive queue belongs to another device");
            }
            if (srq.isInXrcDomain()) {
                throw new IllegalArgumentException("a shared receive queue of an XRC domain belongs to no QP");
            }
        }
        this.pd = pd;
        QpConfig config = new QpConfig(
                init.service,
                pd.number,
                init.sendCq.ring,
                init.receiveCq.ring,
                init.sendShape,
                init.receiveShape,
                srq == null ? null : srq.queue,
                xrcd == null ? null : xrcd.domain,
                this::onFailure);
        Engine engine = pd.context.engine;
        this.context = init.qpn == null ? engine.createQueuePair(config) : engine.createQueuePair(init.qpn, config);
        use(pd, init.sendCq, init.receiveCq, srq, xrcd);
    }

    /** Keeps the port's claim on a number that the application chose, for as long as the QP lives. */
    public void hold(AutoCloseable claim) {
        qpnClaim = claim;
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

    /** Attaching a second time changes nothing. */
    public void attach(Gid group) {
        groups.computeIfAbsent(group, absent -> new GroupAttachment(this, group));
    }

    public void detach(Gid group) {
        GroupAttachment attachment = groups.remove(group);
        if (attachment == null) {
            throw new IllegalArgumentException("the QP is not attached to the group " + group);
        }
        attachment.close();
    }

    private void modify(QpAttributes change, String reason) {
        QpState from = state;
        QpState to = change.stateOr(from);
        Transitions.check(context, from, to, change.given());
        if (change.has(QpAttribute.PATH_MTU)) {
            Arguments.range("the path MTU", change.pathMtuBytes(), PathMtu.MIN_BYTES, PathMtu.MAX_BYTES);
        }
        boolean staysDrained = from == QpState.SQD && to == from;
        if (staysDrained) {
            checkChangeWhileDrained(change);
        }
        attributes.update(change);
        if (to != from) {
            enter(to, change, reason);
            publishState();
        } else if (staysDrained && context instanceof RcQueuePair rc) {
            rc.changePolicy(attributes.requesterPolicy());
        }
        if (to != QpState.RESET && to != QpState.ERROR) {
            applyChangeableAttributes();
        }
    }

    private void checkChangeWhileDrained(QpAttributes change) {
        if (context.isDraining()) {
            throw new IllegalStateException("the QP's attributes cannot change until its send queue has drained");
        }
        if (change.has(QpAttribute.AV) || change.has(QpAttribute.MAX_DEST_RD_ATOMIC)) {
            throw new UnsupportedOperationException("a connected QP keeps its path and its responder resources");
        }
    }

    private void enter(QpState next, QpAttributes change, String reason) {
        switch (next) {
            case RESET -> {
                context.toReset();
                attributes = new QpAttributes();
            }
            case INIT -> context.toInit(attributes.get(QpAttribute.ACCESS_FLAGS));
            case RTR -> toReadyToReceive();
            case RTS -> toReadyToSend(attributes.get(QpAttribute.SQ_PSN));
            case SQD ->
                context.toDrained(() -> {
                    publishState();
                    if (change.get(QpAttribute.EN_SQD_ASYNC_NOTIFY) != 0) {
                        raise(EventType.SQ_DRAINED, "the sends that had begun are complete");
                    }
                });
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
        if (state == QpState.SQD) {
            context.resumeSending();
        } else if (context instanceof RcQueuePair rc) {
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
        CloseHelper.close(qpnClaim);
    }
}
