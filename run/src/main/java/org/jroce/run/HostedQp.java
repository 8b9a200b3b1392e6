package org.jroce.run;

import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.qp.FailureCause;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.rc.RcQueuePair;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.transport.unreliable.UcQueuePair;
import org.jroce.transport.unreliable.UdQueuePair;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_qp}. It keeps the attributes as the program gives them, and hands them to the engine's QP when due. */
final class HostedQp extends Held {
    private static final int CONNECTED_HEAP_BYTES = 5 << 10;

    final QpContext qp;
    private final ClientProcess program;
    private final Context context;
    private final PostRing.Slot slot;
    private final long heapBytes;
    private QpAttributes attributes = new QpAttributes();

    static HostedQp create(ClientProcess program, Requests.CreateQp request) {
        return new HostedQp(
                program,
                program.holdings.get(request.pd(), HostedPd.class),
                program.holdings.get(request.sendCq(), HostedCq.class),
                program.holdings.get(request.receiveCq(), HostedCq.class),
                program.holdings.getOptional(request.srq(), HostedSrq.class),
                request);
    }

    private HostedQp(
            ClientProcess program,
            HostedPd pd,
            HostedCq sendCq,
            HostedCq receiveCq,
            @Nullable HostedSrq srq,
            Requests.CreateQp request) {
        super(pd, sendCq, receiveCq, srq);
        ErrnoException.check(
                needs.stream().allMatch(needed -> pd.context.equals(needed.context())),
                "its CQs and SRQ must be of the context of its PD");
        ErrnoException.check(!sendCq.ring.isOverrun() && !receiveCq.ring.isOverrun(), "its CQ has overrun");
        QpConfig config = new QpConfig(
                serviceOf(request.type()),
                pd.id,
                sendCq.ring,
                receiveCq.ring,
                QueueSizes.check(request.send(), "send"),
                QueueSizes.check(request.receive(), "recv"),
                srq == null ? null : srq.queue,
                this::onFailure);
        this.program = program;
        this.context = pd.context;
        this.heapBytes = CONNECTED_HEAP_BYTES
                + QueueSizes.heapBytes(config.sendShape())
                + QueueSizes.heapBytes(config.receiveShape());
        try {
            this.qp = program.adapter.engine.createQueuePair(config);
        } catch (IllegalStateException e) {
            throw new ErrnoException(Errno.ENOMEM, String.valueOf(e.getMessage()));
        }
        this.slot = program.posts.new Slot();
        qp.sendQueue().publishRetiredTo(slot::publishSends);
        if (srq == null) {
            qp.receiveQueue().requests().publishRetiredTo(slot::publishReceives);
        }
        program.qpns.add(qp.qpn());
    }

    /** From an {@code ibv_qp_type}. */
    private static Service serviceOf(int type) {
        return switch (type) {
            case 2 -> Service.RC;
            case 3 -> Service.UC;
            case 4 -> Service.UD;
            default -> throw new ErrnoException(Errno.EOPNOTSUPP, "a QP is RC, UC or UD");
        };
    }

    Replies.CreatedQueue describe() {
        return new Replies.CreatedQueue(handle, qp.qpn(), slot.number);
    }

    Requests.QpValues query() {
        int state = QpAttributes.codeOf(qp.state());
        return attributes
                .with(QpAttribute.STATE, state)
                .with(QpAttribute.CUR_STATE, state)
                .toValues();
    }

    void modify(QpAttributes change) {
        QpState from = qp.state();
        QpState to = change.stateOr(from);
        Transitions.check(qp.service(), from, to, change.given());
        ErrnoException.check(
                !change.has(QpAttribute.PORT) || change.get(QpAttribute.PORT) == Adapter.PORT_NUMBER,
                "the device has only port 1");
        if (change.has(QpAttribute.PATH_MTU)) {
            int mostBytes = program.adapter.pathMtuBytes;
            ErrnoException.check(
                    change.pathMtuBytes() >= PathMtu.MIN_BYTES && change.pathMtuBytes() <= mostBytes,
                    "the path MTU must be from 256 to the " + mostBytes + " that " + program.adapter.port.name()
                            + " carries, not " + change.pathMtuBytes());
        }
        attributes.update(change);
        if (to != from) {
            enter(to);
        }
        if (to != QpState.RESET && to != QpState.ERROR) {
            applyChangeable();
        }
        slot.publishState(QpAttributes.codeOf(to));
    }

    /** As {@code rdma_disconnect} does. */
    void flush() {
        if (!isReleased && qp.state() != QpState.RESET) {
            modify(QpAttributes.forState(QpState.ERROR));
        }
    }

    private void enter(QpState next) {
        switch (next) {
            case RESET -> {
                qp.toReset();
                attributes = new QpAttributes();
            }
            case INIT -> qp.toInit(attributes.get(QpAttribute.ACCESS_FLAGS));
            case RTR -> toReadyToReceive();
            case RTS -> toReadyToSend();
            case ERROR -> {
                qp.toError("the program asked for it");
                onStopped();
            }
        }
    }

    private void toReadyToReceive() {
        if (qp instanceof RcQueuePair rc) {
            rc.toReadyToReceive(
                    attributes.connection(),
                    new ResponderPolicy(
                            attributes.get(QpAttribute.MIN_RNR_TIMER),
                            attributes.get(QpAttribute.MAX_DEST_RD_ATOMIC),
                            true));
        } else if (qp instanceof UcQueuePair uc) {
            uc.toReadyToReceive(attributes.connection());
        } else if (qp instanceof UdQueuePair ud) {
            ud.toReadyToReceive(
                    attributes.get(QpAttribute.QKEY), program.adapter.pathMtuBytes, program.adapter.port::gids);
        }
    }

    private void toReadyToSend() {
        int firstPsn = attributes.get(QpAttribute.SQ_PSN);
        if (qp instanceof RcQueuePair rc) {
            rc.toReadyToSend(
                    firstPsn,
                    new RequesterPolicy(
                            attributes.get(QpAttribute.TIMEOUT),
                            attributes.get(QpAttribute.RETRY_CNT),
                            attributes.get(QpAttribute.RNR_RETRY),
                            Math.max(1, attributes.get(QpAttribute.MAX_QP_RD_ATOMIC))));
        } else if (qp instanceof UcQueuePair uc) {
            uc.toReadyToSend(firstPsn);
        } else if (qp instanceof UdQueuePair ud) {
            ud.toReadyToSend(firstPsn);
        }
    }

    /** Those that may change while the QP runs. */
    private void applyChangeable() {
        qp.grant(attributes.get(QpAttribute.ACCESS_FLAGS));
        if (qp instanceof UdQueuePair ud) {
            ud.changeQkey(attributes.get(QpAttribute.QKEY));
        } else if (qp instanceof RcQueuePair rc && qp.state() != QpState.INIT) {
            rc.changeRnrTimer(attributes.get(QpAttribute.MIN_RNR_TIMER));
        }
    }

    private void onFailure(FailureCause cause, String reason) {
        program.tell("QPs", String.format("QP 0x%06x: %s", qp.qpn(), reason));
        slot.publishState(QpAttributes.codeOf(QpState.ERROR));
        switch (cause) {
            case SEND_FAILED -> {} // Its completion says so.
            case INVALID_REQUEST -> context.raise(Context.Event.QP_REQUEST_ERROR, this);
            case ACCESS_VIOLATION -> context.raise(Context.Event.QP_ACCESS_ERROR, this);
            case OTHER -> context.raise(Context.Event.QP_FATAL, this);
        }
        onStopped();
    }

    private void onStopped() {
        if (!qp.ownsReceiveQueue()) {
            context.raise(Context.Event.QP_LAST_WQE_REACHED, this);
        }
    }

    @Override
    long cost(ResourceLimit what) {
        return what == ResourceLimit.HEAP ? heapBytes : 0;
    }

    @Override
    void release() {
        context.withdraw(this);
        program.qpns.remove(qp.qpn());
        program.adapter.engine.destroy(qp);
        slot.close();
    }
}
