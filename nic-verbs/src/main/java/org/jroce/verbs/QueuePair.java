package org.jroce.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jroce.cc.Pacer;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.CmState;
import org.jroce.transport.cm.ConnectionParameters;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.xrc.XrcTarget;
import org.jroce.verbs.internal.core.CmEndpoint;
import org.jroce.verbs.internal.core.EventType;
import org.jroce.verbs.internal.core.ManagedQp;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.QpAttribute;
import org.jroce.verbs.internal.core.QpAttributes;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jspecify.annotations.Nullable;

/**
 * A send queue and a receive queue: one end of a connection, or for {@link Transport#UD} a place for datagrams.
 *
 * <p>One thread at a time may post to each of the two queues, and posting makes no garbage. The other methods are as
 * thread-safe as the device. A call that the QP's state does not allow throws {@link IllegalStateException}. Closing a
 * QP drops the work in its queues without completions. If RDMA CM connected the QP, it disconnects first, which
 * completes that work as {@link CompletionStatus#FLUSHED}.
 */
public final class QueuePair extends Resource {
    final Device device;

    private final Qp qp;
    private final Service service;
    private final boolean hasChosenAddress;
    private final @Nullable Integer chosenFirstPsn;
    private final Poster sends;
    private final @Nullable Poster receives;
    private volatile Endpoint endpoint;
    private volatile @Nullable Object context;
    /** The last RDMA CM connection of an RC or UC QP. Only the engine's thread uses it. */
    private @Nullable CmEndpoint connection;

    QueuePair(Device device, Qp qp, InetAddress address, boolean hasChosenAddress, @Nullable Integer firstPsn) {
        super(device.driver, qp);
        int qpn = qp.context.qpn();
        this.device = device;
        this.qp = qp;
        this.service = qp.context.service();
        this.hasChosenAddress = hasChosenAddress;
        this.chosenFirstPsn = firstPsn;
        this.endpoint = new Endpoint(address, qpn, newFirstPsn());
        this.sends = new Poster(device, qp.context.sendQueue(), "send queue", PostRecord.TYPE_QP, qpn);
        this.receives = !qp.context.ownsReceiveQueue()
                ? null
                : new Poster(device, qp.context.receiveQueue().requests(), "receive queue", PostRecord.TYPE_QP, qpn);
        device.queuePairs.put(qpn, this);
        qp.setOwner(new VerbsObject.Owner() {
            @Override
            public void onEvent(EventType type, String message) {
                device.raise(type, QueuePair.this, message);
            }

            @Override
            public void onClosed() {
                device.queuePairs.remove(qpn);
            }
        });
    }

    /** With the same PSN again, a late packet or ACK of the last connection could be taken for one of the next. */
    private int newFirstPsn() {
        return chosenFirstPsn == null ? device.random.nextInt(Psn.MAX + 1) : chosenFirstPsn;
    }

    /** Attaches any object, such as the state of one client. It comes back as {@link Completion#context}. */
    public void setContext(@Nullable Object context) {
        this.context = context;
    }

    /** The object that was given to {@link #setContext}, or null. */
    public @Nullable Object context() {
        return context;
    }

    /**
     * What the peer needs for its own {@link #connect}. It changes with each {@link #reset}, and RDMA CM sets it too.
     */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Connects with the default options. */
    public void connect(Endpoint peer) {
        connect(peer, ConnectOptions.defaults());
    }

    /**
     * Takes an RC or UC QP from RESET or INIT to ready to send. Nothing is exchanged with the peer, which must connect
     * too.
     *
     * @throws DeviceException if the peer has no route, or its next hop does not answer
     */
    public void connect(Endpoint peer, ConnectOptions options) {
        QpConnection path = connectionTo(peer, options);
        run(() -> {
            qp.modify(QpAttributes.toInit(service, options.remoteRights));
            qp.connect(new NegotiatedParameters(
                    path, endpoint.firstPsn(), options.responderPolicy, options.requesterPolicy));
        });
    }

    /** Connects by RDMA CM with the default options. */
    public Connection connect(InetSocketAddress listener) {
        return connect(listener, ConnectOptions.defaults());
    }

    /**
     * Begins to connect by RDMA CM, from RESET or INIT; {@link Connection#awaitEstablished} waits for the outcome. The
     * QP takes receives from now on, and after a refusal it can try again. A UD QP only learns which QP serves the
     * port, and is bound to RDMA CM's Q_Key unless it has one.
     *
     * @throws DeviceException if the host has no route, or its next hop does not answer
     */
    public Connection connect(InetSocketAddress listener, ConnectOptions options) {
        requireOpen();
        if (listener.isUnresolved()) {
            throw new IllegalArgumentException("cannot resolve the host name '" + listener.getHostString() + "'");
        }
        InetAddress host = listener.getAddress();
        InetAddress source = hasChosenAddress ? endpoint.address() : device.addressFor(host);
        Route route = device.route(source, host, options.path);
        return call(() -> attach(CmEndpoint.connect(
                device.context, route, listener.getPort(), parameters(options), () -> prepareForCm(options))));
    }

    /** On the engine's thread. */
    Connection accept(CmEndpoint request, ConnectOptions options) {
        requireOpen();
        request.accept(parameters(options), options.path.udpSourcePort, () -> prepareForCm(options));
        return attach(request);
    }

    private ConnectionParameters parameters(ConnectOptions options) {
        if (service == Service.XRC) {
            throw new IllegalStateException("RDMA CM does not connect XRC QPs: trade their endpoints instead");
        }
        ManagedQp managed = new ManagedQp(qp) {
            @Override
            public boolean bringUp(NegotiatedParameters negotiated) {
                boolean isUp = super.bringUp(negotiated);
                if (isUp) {
                    endpoint = new Endpoint(
                            negotiated.connection().route().localGid().toInetAddress(), qpn(), negotiated.firstPsn());
                }
                return isUp;
            }

            @Override
            public void stop(String reason) {
                if (qp.context.hasRequester()) {
                    qp.flush(reason);
                }
            }
        };
        return new ConnectionParameters(
                managed,
                0,
                endpoint.firstPsn(),
                options.pathMtuOn(device),
                options.path.trafficClass,
                options.responderPolicy,
                options.requesterPolicy,
                options.retransmission,
                options.privateData);
    }

    private void prepareForCm(ConnectOptions options) {
        if (!service.isConnected()) {
            if (!qp.context.hasRequester()) {
                bindNow(ServiceId.DATAGRAM_QKEY);
            }
        } else if (connection != null && connection.id.state() == CmState.REQ_SENT) {
            throw new IllegalStateException("the QP is being connected already");
        } else {
            qp.modify(QpAttributes.toInit(service, options.remoteRights));
            CloseHelper.close(connection); // An attempt that failed.
        }
    }

    private Connection attach(CmEndpoint opened) {
        opened.use(qp);
        connection = service.isConnected() ? opened : null;
        return new Connection(this, opened);
    }

    /** Takes a UD QP from RESET or INIT to ready to send. It receives the datagrams that carry this Q_Key. */
    public void bind(int qkey) {
        if (service.isConnected()) {
            throw new IllegalStateException("bind is for UD QPs; an " + service + " QP connects to its peer");
        }
        run(() -> bindNow(qkey));
    }

    private void bindNow(int qkey) {
        qp.modify(QpAttributes.toInit(service, qkey));
        qp.modify(new QpAttributes().withState(QpState.RTR));
        qp.modify(QpAttributes.toRts(endpoint.firstPsn()));
    }

    /** From RESET to INIT, so that receives can be posted before the peer is known. */
    public void init() {
        run(() -> qp.modify(qp.state() == QpState.INIT ? new QpAttributes() : QpAttributes.toInit(service, 0)));
    }

    /** From INIT to RTR, for a QP that only serves its peer. */
    public void readyToReceive(Endpoint peer, ConnectOptions options) {
        requireState(QpState.INIT, "go to RTR");
        QpAttributes change = QpAttributes.toRtr(service, connectionTo(peer, options), options.responderPolicy);
        run(() -> qp.modify(change.with(QpAttribute.ACCESS_FLAGS, options.remoteRights)));
    }

    /** From RTR to RTS, with the options' timeout, retry counts and initiator depth. */
    public void readyToSend(ConnectOptions options) {
        requireConnected();
        requireState(QpState.RTR, "go to RTS");
        run(() -> qp.modify(QpAttributes.toRts(service, endpoint.firstPsn(), options.requesterPolicy)));
    }

    /**
     * From RTS to SQD. The sends that have begun are finished, and then {@link AsyncEvent.Kind#SEND_QUEUE_DRAINED} is
     * reported. A send has begun once it is next in turn, even if a fence or the rate still holds it. The others wait
     * for {@link #resume}. The QP goes on serving its peer.
     */
    public void drain() {
        requireState(QpState.RTS, "drain");
        run(() -> qp.modify(new QpAttributes().withState(QpState.SQD).with(QpAttribute.EN_SQD_ASYNC_NOTIFY, 1)));
    }

    /** From SQD back to RTS. */
    public void resume() {
        requireState(QpState.SQD, "resume");
        run(() -> qp.modify(new QpAttributes().withState(QpState.RTS)));
    }

    /**
     * Has a UD QP receive the datagrams that other devices send to a multicast address, with the QP number
     * {@link SendRequest#MULTICAST}.
     *
     * @throws DeviceException if the interface cannot join the group
     */
    public void attach(InetAddress group) {
        Platform.ask(() -> call(() -> {
            qp.attach(Gid.of(group));
            return this;
        }));
    }

    /** Ends what {@link #attach} began. Closing the QP does so too. */
    public void detach(InetAddress group) {
        run(() -> qp.detach(Gid.of(group)));
    }

    /** To ERROR, which completes all its work as {@link CompletionStatus#FLUSHED}. */
    public void fail() {
        run(() -> qp.modify(new QpAttributes().withState(QpState.ERROR)));
    }

    /**
     * From any state to RESET. Work in its queues is dropped without completions. The QP gets a new first PSN, unless
     * its options chose one, so to connect again both ends must reset and trade their endpoints anew. A connection
     * through RDMA CM is closed first, which completes the work as {@link CompletionStatus#FLUSHED}.
     */
    public void reset() {
        run(() -> {
            CloseHelper.close(connection);
            qp.modify(new QpAttributes().withState(QpState.RESET));
            endpoint = new Endpoint(endpoint.address(), endpoint.queuePairNumber(), newFirstPsn());
        });
    }

    /**
     * Queues a request, in state RTS or SQD.
     *
     * @throws IllegalArgumentException if the QP's transport or sizes do not allow the request
     * @throws IllegalStateException if the send queue is full, or a region of the request is closed
     */
    public void post(SendRequest request) {
        requireTakesSends();
        request.requireFit(service, qp.pd);
        sends.post(request);
    }

    /**
     * Queues several requests in order, and wakes the device once. Either all are queued, or none is and the call
     * throws as {@link #post(SendRequest)} does. Requests that differ must be different objects.
     */
    public void post(SendRequest... chain) {
        post(chain, chain.length);
    }

    /** Queues the first {@code count} requests of an array, as {@link #post(SendRequest...)} does. */
    public void post(SendRequest[] chain, int count) {
        Objects.checkFromIndexSize(0, count, chain.length);
        requireTakesSends();
        for (int i = 0; i < count; i++) {
            chain[i].requireFit(service, qp.pd);
        }
        sends.post(chain, count);
    }

    private void requireTakesSends() {
        requireOpen();
        if (qp.context instanceof XrcTarget) {
            throw new IllegalStateException("an XRC target takes no requests");
        }
        QpState state = qp.state();
        if (state != QpState.RTS && state != QpState.SQD && state != QpState.ERROR) {
            throw new IllegalStateException("a QP takes sends in state RTS, and this one is in " + state);
        }
    }

    /**
     * Queues room for a message, in any state but RESET.
     *
     * @throws IllegalStateException if the receive queue is full, or a region of the request is closed
     */
    public void post(ReceiveRequest request) {
        receives().post(request);
    }

    /** Queues several receives in order. Either all are queued, or none is and the call throws. */
    public void post(ReceiveRequest... chain) {
        receives().post(chain);
    }

    private Poster receives() {
        requireOpen();
        if (qp.state() == QpState.RESET) {
            throw new IllegalStateException("a QP in state RESET takes no receives: call init or connect first");
        }
        if (receives == null) {
            throw new IllegalStateException("this QP takes its receives from a shared queue: post them there");
        }
        return receives;
    }

    /** How many more sends can be posted now. Ask on the thread that posts them. */
    public int sendRoom() {
        return sends.room();
    }

    public QueuePairState state() {
        return call(() -> QueuePairState.valueOf(qp.state().name()));
    }

    /** Why the QP is in error, in words for a user. */
    public Optional<String> failure() {
        return call(() -> Optional.ofNullable(qp.context.failure()));
    }

    /** A snapshot of this QP's own counters, by name. */
    public Map<String, Long> counters() {
        return call(() -> qp.context.probe().counters().snapshot());
    }

    /** The bits per second that DCQCN allows the QP now; infinite while it sets no limit. */
    public double rateLimit() {
        return call(() -> qp.context.rateLimitBps(device.engine.clockNs()));
    }

    /**
     * Spaces the packets of an RC or UC QP so that they carry no more than this many bits of payload a second, or less
     * if DCQCN says so. Time lost to a stall is made up for, up to a quarter of a second. Infinity lifts the limit.
     */
    public void pace(double payloadBitsPerSecond) {
        if (!(payloadBitsPerSecond >= Pacer.MIN_RATE_BPS)) {
            throw new IllegalArgumentException("a QP's rate must be at least " + Units.formatRate(Pacer.MIN_RATE_BPS));
        }
        run(() -> {
            Peer peer = qp.context.peer();
            if (peer == null) {
                throw new IllegalStateException("only a connected QP can be paced");
            }
            peer.rateLimiter().setCeiling(payloadBitsPerSecond, device.engine.clockNs());
        });
    }

    /**
     * What the peer's packets show to be set up differently at its end, in words for a user: its RoCE version, address,
     * VLAN or path MTU. Such packets are dropped or refused.
     */
    public Optional<String> mismatch() {
        return call(() -> Optional.ofNullable(qp.context.mismatch()));
    }

    private QpConnection connectionTo(Endpoint peer, ConnectOptions options) {
        requireOpen();
        requireConnected();
        int pathMtu = options.pathMtuOn(device);
        Route route = device.route(endpoint.address(), peer.address(), options.path);
        return new QpConnection(route, peer.queuePairNumber(), peer.firstPsn(), pathMtu, options.path.trafficClass);
    }

    private void requireConnected() {
        if (!service.isConnected()) {
            throw new IllegalStateException("a UD QP has no peer to connect to: call bind");
        }
    }

    private void requireState(QpState needed, String action) {
        if (qp.state() != needed) {
            throw new IllegalStateException(
                    "a QP can " + action + " from " + needed + ", but this one is in " + qp.state());
        }
    }

    @Override
    public String toString() {
        return qp.context.toString();
    }
}
