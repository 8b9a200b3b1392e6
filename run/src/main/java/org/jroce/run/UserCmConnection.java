package org.jroce.run;

import static java.util.Objects.requireNonNull;

import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.QpOffer;
import org.jroce.core.cm.RejectReason;
import org.jroce.core.cm.Req;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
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
import org.jroce.verbs.internal.core.CmEndpoint;
import org.jroce.verbs.internal.core.EventType;
import org.jroce.verbs.internal.core.ManagedQp;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.QpAttributes;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jspecify.annotations.Nullable;

/** The connection of an {@code rdma_cm_id}: it passes the program's calls on, and reports each change as an event. */
final class UserCmConnection implements VerbsObject.Owner {
    /** 655 ms, as on Linux. Programs that allow only a few RNR retries rely on that long wait. */
    private static final int RNR_TIMER_CODE = 0;

    private static final Req.Retransmission RETRANSMISSION = new Req.Retransmission(18, 15);
    private static final int AS_MANY_AS_POSSIBLE = 255;
    private static final int MOST_RETRIES = 7;
    /** What {@code rdma_init_qp_attr} assumes until the program accepts. */
    private static final Requests.ConnParam DEFAULTS = new Requests.ConnParam(
            0, 0, false, AS_MANY_AS_POSSIBLE, AS_MANY_AS_POSSIBLE, MOST_RETRIES, MOST_RETRIES, PrivateData.NONE);

    final UserCmId owner;
    final CmEndpoint endpoint;

    private final CmId id;
    private final boolean isActive;
    private ConnectionParameters parameters;
    /** The program has refused the peer or answered a lookup, and gets no more events. */
    private boolean isOver;

    /** A QP that the program takes through its states itself. */
    private record ProgramsQp(Service service, int qpn, boolean usesSrq) implements CmQp {
        @Override
        public boolean bringUp(NegotiatedParameters negotiated) {
            return true;
        }

        @Override
        public boolean establishesByItself() {
            return true;
        }
    }

    /** The QP of {@code rdma_create_qp}. As under Linux, it runs on after the peer disconnects, until we do too. */
    private static final class AttachedQp extends ManagedQp {
        private final CmOptions options;
        boolean couldNotBringUp;

        AttachedQp(Qp qp, CmOptions options) {
            super(qp);
            this.options = options;
        }

        @Override
        public boolean bringUp(NegotiatedParameters negotiated) {
            couldNotBringUp = !super.bringUp(options.applyTo(negotiated));
            return !couldNotBringUp;
        }
    }

    private UserCmConnection(UserCmId owner, CmEndpoint endpoint, boolean isActive, ConnectionParameters parameters) {
        this.owner = owner;
        this.endpoint = endpoint;
        this.id = endpoint.id;
        this.isActive = isActive;
        this.parameters = parameters;
        endpoint.setOwner(this);
        endpoint.use(owner.object);
        id.watch(this::onStateChanged);
    }

    static UserCmConnection active(UserCmId owner, Route route, int port, Requests.ConnParam given) {
        ConnectionParameters parameters = parameters(owner, given, newPsn(owner));
        Route tagged = route.withVlanPriority(owner.program.device.priorityOf(owner.options.trafficClass));
        CmEndpoint endpoint = CmEndpoint.connect(owner.program.device.cmContext, tagged, port, parameters, () -> {});
        return new UserCmConnection(owner, endpoint, true, parameters);
    }

    static UserCmConnection passive(UserCmId owner, CmEndpoint request, int listenerHandle) {
        UserCmConnection passive =
                new UserCmConnection(owner, request, false, parameters(owner, DEFAULTS, newPsn(owner)));
        CmEvent event = passive.withPeersData(CmEvent.Type.CONNECT_REQUEST);
        event.listenerHandle = listenerHandle;
        event.retries = request.id instanceof CmConnection connection
                ? connection.request().retries()
                : 0;
        owner.raise(event);
        return passive;
    }

    private static int newPsn(UserCmId owner) {
        return owner.program.device.random.nextInt(Psn.MAX + 1);
    }

    private static ConnectionParameters parameters(UserCmId owner, Requests.ConnParam given, int startingPsn) {
        SharedDevice device = owner.program.device;
        Qp qp = owner.program.handles.getOptional(given.qp(), Qp.class);
        int qpn = ErrnoException.upTo("qp_num", given.qpn(), Bth.MAX_QPN);
        ErrnoException.check(
                qp == null
                        || (qp.context.service() != Service.XRC
                                && qp.context.service().isConnected() == owner.service.isConnected()),
                "the QP's type does not suit the ID's port space");
        return new ConnectionParameters(
                qp == null ? new ProgramsQp(owner.service, qpn, given.usesSrq()) : new AttachedQp(qp, owner.options),
                owner.local().port(),
                startingPsn,
                device.activePathMtuBytes(),
                owner.options.trafficClass,
                new ResponderPolicy(
                        RNR_TIMER_CODE,
                        depth("responder_resources", given.responderResources(), device),
                        device.resumesReadsWithFirst),
                new RequesterPolicy(
                        owner.options.ackTimeoutCode.orElse(CmOptions.DEFAULT_ACK_TIMEOUT_CODE),
                        Math.min(ErrnoException.upTo("retry_count", given.retries(), 255), MOST_RETRIES),
                        Math.min(ErrnoException.upTo("rnr_retry_count", given.rnrRetries(), 255), MOST_RETRIES),
                        depth("initiator_depth", given.initiatorDepth(), device)),
                RETRANSMISSION,
                given.privateData());
    }

    private static int depth(String name, long wanted, SharedDevice device) {
        int most = device.limits.readsAndAtomics();
        return wanted == AS_MANY_AS_POSSIBLE ? most : ErrnoException.upTo(name, wanted, most);
    }

    void accept(Requests.ConnParam given) {
        ErrnoException.check(
                id.state() == CmState.REQ_RECEIVED, "there is no request to accept; the peer may have given up");
        ConnectionParameters wanted = parameters(owner, given, parameters.startingPsn());
        endpoint.accept(wanted, 0, () -> {
            ErrnoException.check(
                    id instanceof CmLookup
                            || !(wanted.qp() instanceof ManagedQp managed)
                            || managed.qp.state() == QpState.INIT,
                    "the QP must be in state INIT");
            parameters = wanted;
            isOver = id instanceof CmLookup;
        });
    }

    void reject(PrivateData privateData) {
        ErrnoException.check(
                id.state() == CmState.REQ_RECEIVED || id.state() == CmState.REP_RECEIVED, "there is nothing to reject");
        endpoint.reject(privateData);
        isOver = true;
    }

    void establish() {
        ErrnoException.check(id.state() == CmState.REP_RECEIVED, "the peer has not accepted, or has given up since");
        ((CmConnection) id).establish();
    }

    /**
     * Both ends call {@code rdma_disconnect}, which flushes the caller's QP. Returns whether an event reports the end.
     */
    boolean disconnect() {
        flushQp();
        if (id.state() == CmState.ESTABLISHED || id.state() == CmState.REP_SENT) {
            id.disconnect();
        }
        return !isOver && (id.state() == CmState.DREQ_SENT || id.state() == CmState.CLOSED);
    }

    /** For RTR or RTS. */
    QpAttributes qpAttributes(QpState state) {
        if (!(id instanceof CmConnection connection) || connection.peerOffer() == null) {
            throw new ErrnoException(Errno.EINVAL, "the peer has not answered yet");
        }
        NegotiatedParameters both = owner.options.applyTo(connection.negotiate(parameters));
        return state == QpState.RTR
                ? QpAttributes.toRtr(id.service(), both.connection(), both.responder())
                : QpAttributes.toRts(id.service(), both.firstPsn(), both.requester());
    }

    private void onStateChanged() {
        if (isOver) {
            return;
        }
        boolean establishesByItself = parameters.qp().establishesByItself();
        switch (id.state()) {
            case REP_RECEIVED -> {
                if (establishesByItself) {
                    owner.raise(withPeersData(CmEvent.Type.CONNECT_RESPONSE));
                }
            }
            case ESTABLISHED -> {
                if (!isActive) {
                    owner.raise(new CmEvent(CmEvent.Type.ESTABLISHED));
                } else if (id instanceof CmLookup || !establishesByItself) {
                    owner.raise(withPeersData(CmEvent.Type.ESTABLISHED));
                }
            }
            case CLOSED -> owner.raise(lastEvent(id.failure()));
            case REQ_SENT, REQ_RECEIVED, REP_SENT, DREQ_SENT -> {}
        }
    }

    private CmEvent withPeersData(CmEvent.Type type) {
        CmEvent event = new CmEvent(type);
        event.path = AddressAttributes.of(id.route(), id.trafficClass(), owner.program.device);
        event.privateData = id.peerData();
        if (id instanceof CmConnection connection) {
            event.peer = requireNonNull(connection.peerOffer());
        } else if (id instanceof CmLookup lookup) {
            event.peer = new QpOffer(0, lookup.peerQpn(), 0, 0, 0, 0, false);
            event.qkey = lookup.peerQkey();
        }
        return event;
    }

    private CmEvent lastEvent(@Nullable CmFailure failure) {
        if (failure == null) {
            return new CmEvent(CmEvent.Type.DISCONNECTED);
        }
        if (failure.rejectReason() != RejectReason.APPLICATION) {
            owner.program.tell("connections", failure.message());
        }
        if (parameters.qp() instanceof AttachedQp attached && attached.couldNotBringUp) {
            CmEvent event = new CmEvent(CmEvent.Type.CONNECT_ERROR);
            event.status = -Errno.EINVAL;
            return event;
        }
        if (id instanceof CmConnection) {
            flushQp();
        }
        boolean wasRejected = failure.rejectReason() != 0;
        CmEvent event = new CmEvent(
                wasRejected && id instanceof CmConnection ? CmEvent.Type.REJECTED : CmEvent.Type.UNREACHABLE);
        event.status = wasRejected ? failure.rejectReason() : -Errno.ETIMEDOUT;
        event.privateData = failure.privateData();
        return event;
    }

    private void flushQp() {
        if (parameters.qp() instanceof ManagedQp managed) {
            managed.qp.flush("its connection has ended");
        }
    }

    @Override
    public void onEvent(EventType type, String message) {
        // A connection has no asynchronous events.
    }

    /** A request that the program has not taken yet is closed with its listener, so its ID must close too. */
    @Override
    public void onClosed() {
        owner.object.close();
    }
}
