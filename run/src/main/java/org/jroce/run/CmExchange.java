package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jroce.core.cm.IpCmHeader;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.QpOffer;
import org.jroce.core.cm.Rej;
import org.jroce.core.cm.RejectReason;
import org.jroce.core.cm.Rep;
import org.jroce.core.cm.Req;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.cm.SidrRep;
import org.jroce.core.cm.SidrReq;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.TrafficClass;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.cm.CmConnection;
import org.jroce.transport.cm.CmFailure;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.CmLookup;
import org.jroce.transport.cm.CmQp;
import org.jroce.transport.cm.CmState;
import org.jroce.transport.cm.ConnectionParameters;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jspecify.annotations.Nullable;

/**
 * Joins one of the engine's {@link CmId}s to a program: its calls go in, and each change of state comes out as an
 * event.
 */
final class CmExchange implements CmQp {
    /** 655 ms, as on Linux. Programs that allow only a few RNR retries count on their being this far apart. */
    private static final int RNR_TIMER_CODE = 0;

    private static final Req.Retransmission PATIENCE = new Req.Retransmission(18, 15);

    private final HostedCmId owner;
    private final Adapter adapter;
    private final boolean isActive;
    private final int startingPsn;
    private final CmId id;
    private ConnectParameters parameters;
    private boolean couldNotBringUp;

    /** Whether the program wants to hear no more: it has refused the peer, or destroyed the ID. */
    private boolean isOver;

    private CmExchange(
            HostedCmId owner, boolean isActive, ConnectParameters parameters, Function<CmExchange, CmId> firstStep) {
        this.owner = owner;
        this.adapter = owner.program.adapter;
        this.isActive = isActive;
        this.parameters = parameters;
        this.startingPsn = adapter.parts.random().nextInt(Psn.MAX + 1);
        this.id = firstStep.apply(this);
        id.watch(this::onStateChanged);
    }

    static CmExchange active(HostedCmId owner, Route route, int port, ConnectParameters parameters) {
        requireFit(owner, parameters);
        int roomBytes = owner.service == Service.UD ? SidrReq.PRIVATE_DATA_BYTES : Req.PRIVATE_DATA_BYTES;
        parameters.privateData().requireAtMost(roomBytes - IpCmHeader.LENGTH, "a request");
        return new CmExchange(
                owner,
                true,
                parameters,
                exchange -> exchange.adapter
                        .parts
                        .connectionManager()
                        .connect(
                                route.withVlanPriority(TrafficClass.priority(owner.options.trafficClass)),
                                port,
                                exchange.proposal()));
    }

    static CmExchange passive(HostedCmId owner, CmId request, int listenerHandle) {
        CmExchange exchange =
                new CmExchange(owner, false, ConnectParameters.defaults(owner.program.adapter), unused -> request);
        // Or another device on the interface would reject a late copy of the request.
        exchange.adapter.parts.services().hold(exchange.serviceId());
        CmEvent event = exchange.answered(CmEvent.Type.CONNECT_REQUEST);
        event.listenerHandle = listenerHandle;
        event.retries = request instanceof CmConnection connection
                ? connection.request().retries()
                : 0;
        owner.raise(event);
        return exchange;
    }

    private static void requireFit(HostedCmId owner, ConnectParameters parameters) {
        HostedQp qp = parameters.qp();
        ErrnoException.check(
                qp == null || qp.qp.service().isConnected() == owner.service.isConnected(),
                "the QP's type does not suit the ID's port space");
    }

    void accept(ConnectParameters given) {
        ErrnoException.check(
                id.state() == CmState.REQ_RECEIVED, "there is no request to accept; the peer may have given up");
        requireFit(owner, given);
        HostedQp qp = given.qp();
        ErrnoException.check(
                qp == null || qp.qp.service() == id.service(), "the peer asks for a QP of type " + id.service());
        ErrnoException.check(
                qp == null || id instanceof CmLookup || qp.qp.state() == QpState.INIT, "the QP must be in state INIT");
        given.privateData()
                .requireAtMost(
                        id instanceof CmLookup ? SidrRep.PRIVATE_DATA_BYTES : Rep.PRIVATE_DATA_BYTES, "an acceptance");
        parameters = given;
        if (id instanceof CmConnection connection) {
            connection.accept(proposal(), 0);
        } else if (id instanceof CmLookup lookup) {
            isOver = true;
            lookup.accept(given.qpn(), ServiceId.DATAGRAM_QKEY, given.privateData());
        }
    }

    void reject(PrivateData privateData) {
        ErrnoException.check(
                id.state() == CmState.REQ_RECEIVED || id.state() == CmState.REP_RECEIVED, "there is nothing to reject");
        privateData.requireAtMost(
                id instanceof CmLookup ? SidrRep.PRIVATE_DATA_BYTES : Rej.PRIVATE_DATA_BYTES, "a rejection");
        isOver = true;
        id.reject(privateData);
    }

    void establish() {
        ErrnoException.check(id.state() == CmState.REP_RECEIVED, "the peer has not accepted, or has given up since");
        ((CmConnection) id).establish();
    }

    /**
     * Both ends call it, and it is what flushes the QP of the one that was told. Returns whether an event tells of the
     * end.
     */
    boolean disconnect() {
        flushQp();
        if (id.state() == CmState.ESTABLISHED || id.state() == CmState.REP_SENT) {
            id.disconnect();
        }
        return !isOver && (id.state() == CmState.DREQ_SENT || id.state() == CmState.CLOSED);
    }

    QpAttributes qpAttributes(QpState state) {
        if (id instanceof CmConnection connection && connection.peerOffer() != null) {
            return CmQpAttributes.forConnection(state, id.service(), connection.agreement(proposal()), owner);
        }
        throw new ErrnoException(Errno.EINVAL, "the peer has not answered yet");
    }

    void close() {
        isOver = true;
        id.disconnect();
        if (!isActive) {
            adapter.parts.services().release(serviceId());
        }
    }

    private void onStateChanged() {
        if (isOver) {
            return;
        }
        switch (id.state()) {
            case REP_RECEIVED -> {
                if (establishesByItself()) {
                    owner.raise(answered(CmEvent.Type.CONNECT_RESPONSE));
                }
            }
            case ESTABLISHED -> {
                if (!isActive) {
                    owner.raise(new CmEvent(CmEvent.Type.ESTABLISHED));
                } else if (id instanceof CmLookup || !establishesByItself()) {
                    owner.raise(answered(CmEvent.Type.ESTABLISHED));
                }
            }
            case CLOSED -> owner.raise(ending(id.failure()));
            case REQ_SENT, REQ_RECEIVED, REP_SENT, DREQ_SENT -> {}
        }
    }

    /** An event with all that the peer has said. */
    private CmEvent answered(CmEvent.Type type) {
        CmEvent event = new CmEvent(type);
        event.path = AddressAttributes.of(id.route(), id.trafficClass(), adapter);
        event.privateData = id.peerData();
        if (id instanceof CmConnection connection) {
            event.peer = requireNonNull(connection.peerOffer());
        } else if (id instanceof CmLookup lookup) {
            event.peer = new QpOffer(0, lookup.peerQpn(), 0, 0, 0, 0, false);
            event.qkey = lookup.peerQkey();
        }
        return event;
    }

    private CmEvent ending(@Nullable CmFailure failure) {
        if (failure == null) {
            return new CmEvent(CmEvent.Type.DISCONNECTED);
        }
        if (couldNotBringUp) {
            CmEvent event = new CmEvent(CmEvent.Type.CONNECT_ERROR);
            event.status = -Errno.EINVAL;
            owner.program.tell("connections", failure.message());
            return event;
        }
        boolean wasRejected = failure.rejectReason() != 0;
        if (failure.rejectReason() != RejectReason.APPLICATION) {
            owner.program.tell("connections", failure.message());
        }
        if (id instanceof CmConnection) {
            flushQp();
        }
        CmEvent event = new CmEvent(
                wasRejected && id instanceof CmConnection ? CmEvent.Type.REJECTED : CmEvent.Type.UNREACHABLE);
        event.status = wasRejected ? failure.rejectReason() : -Errno.ETIMEDOUT;
        event.privateData = failure.privateData();
        return event;
    }

    private void flushQp() {
        HostedQp qp = parameters.qp();
        if (qp != null) {
            qp.flush();
        }
    }

    private long serviceId() {
        return ServiceId.of(owner.service, owner.local().port());
    }

    private ConnectionParameters proposal() {
        int timeoutCode = owner.options.ackTimeoutCode.orElse(CmOptions.DEFAULT_ACK_TIMEOUT_CODE);
        return new ConnectionParameters(
                this,
                owner.local().port(),
                startingPsn,
                adapter.activePathMtuBytes(),
                owner.options.trafficClass,
                new ResponderPolicy(RNR_TIMER_CODE, parameters.responderResources(), true),
                new RequesterPolicy(
                        timeoutCode, parameters.retries(), parameters.rnrRetries(), parameters.initiatorDepth()),
                PATIENCE,
                parameters.privateData());
    }

    @Override
    public Service service() {
        HostedQp qp = parameters.qp();
        return qp == null ? owner.service : qp.qp.service();
    }

    @Override
    public int qpn() {
        return parameters.qpn();
    }

    @Override
    public boolean usesSrq() {
        return parameters.usesSrq();
    }

    @Override
    public boolean bringUp(NegotiatedParameters agreement) {
        HostedQp qp = parameters.qp();
        if (qp == null) {
            return true;
        }
        couldNotBringUp = qp.isReleased || qp.qp.state() != QpState.INIT;
        if (couldNotBringUp) {
            return false;
        }
        qp.modify(CmQpAttributes.forConnection(QpState.RTR, service(), agreement, owner));
        qp.modify(CmQpAttributes.forConnection(QpState.RTS, service(), agreement, owner));
        return true;
    }

    @Override
    public boolean establishesByItself() {
        return parameters.qp() == null;
    }

    @Override
    public void onNextPacket(Runnable action) {
        HostedQp qp = parameters.qp();
        if (qp != null) {
            qp.qp.onNextPacket(action);
        }
    }

    @Override
    public void stop(String reason) {
        // Under Linux the QP runs on until its program disconnects too, and programs count on that.
    }
}
