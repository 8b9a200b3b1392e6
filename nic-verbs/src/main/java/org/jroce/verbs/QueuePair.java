package org.jroce.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jroce.cc.Pacer;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.ReceiveQueue;
import org.jroce.transport.queue.WorkQueue;
import org.jroce.transport.rc.RcQueuePair;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.transport.unreliable.UcQueuePair;
import org.jroce.transport.unreliable.UdQueuePair;
import org.jspecify.annotations.Nullable;

/**
 * A send queue and a receive queue: one end of a connection, or for {@link Transport#UD} a place for datagrams.
 *
 * <p>One thread at a time may post to each of the two queues, and posting makes no garbage. The other methods are as
 * thread-safe as the device. A call that the QP's state does not allow throws {@link IllegalStateException}.
 */
public final class QueuePair extends Resource {
    final Device device;
    private final ProtectionDomain domain;
    private final List<Resource> used = new ArrayList<>();
    private final org.jroce.transport.qp.QpContext qp;
    private final @Nullable Integer chosenFirstPsn;
    final Connector connector;
    private final Poster sends;
    private final @Nullable Poster receives;

    /** The state last asked for. Only the engine knows of an error, and it flushes what is posted after one. */
    private volatile QueuePairState requested = QueuePairState.RESET;

    private volatile Endpoint endpoint;

    QueuePair(ProtectionDomain domain, QueuePairOptions options) {
        super(domain, "queue pair");
        this.device = domain.device;
        this.domain = domain;
        InetAddress address = options.address == null ? device.defaultAddress() : options.address;
        device.requireOwn(address);
        SharedReceiveQueue shared = options.sharedReceives;
        QpConfig config = new QpConfig(
                Service.valueOf(options.transport.name()),
                domain.id,
                use(options.sendCq),
                use(options.receiveCq),
                options.sendShape,
                options.receiveShape,
                shared == null ? null : use(shared),
                (cause, reason) -> device.raise(AsyncEvent.Kind.QUEUE_PAIR_ERROR, this, reason));
        this.qp = device.control(domain, () -> device.engine.createQueuePair(config));
        this.connector = new Connector(this, qp, options.address);
        this.chosenFirstPsn = options.firstPsn;
        this.endpoint = new Endpoint(address, qp.qpn(), newFirstPsn());
        this.sends = poster(qp.sendQueue(), "send queue", options.sendShape);
        this.receives =
                shared == null ? poster(qp.receiveQueue().requests(), "receive queue", options.receiveShape) : null;
        used.forEach(resource -> resource.users++);
    }

    /** A PSN that is used again would let a late packet or ACK of the last connection pass for one of the next. */
    private int newFirstPsn() {
        return chosenFirstPsn == null ? device.random.nextInt(Psn.MAX + 1) : chosenFirstPsn;
    }

    private Poster poster(WorkQueue queue, String name, QueueShape shape) {
        return new Poster(device, queue, name, PostRecord.TYPE_QP, qp.qpn(), shape);
    }

    private CompletionRing use(CompletionQueue cq) {
        cq.requireOpen();
        if (!cq.device.equals(device)) {
            throw new IllegalArgumentException("the completion queue belongs to another device");
        }
        if (cq.ring.isOverrun()) {
            throw new IllegalStateException(CompletionQueue.OVERRUN);
        }
        used.add(cq);
        return cq.ring;
    }

    private ReceiveQueue use(SharedReceiveQueue shared) {
        shared.requireOpen();
        if (!shared.domain.equals(domain)) {
            throw new IllegalArgumentException("the shared receive queue belongs to another protection domain");
        }
        used.add(shared);
        return shared.queue;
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
        var connection = connectionTo(peer, options);
        change(QueuePairState.RTS, () -> {
            toReadyToReceive(connection, options.remoteRights, options.responderPolicy);
            toReadyToSend(options.requesterPolicy);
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
        return connector.connect(listener, options);
    }

    /** The connection manager's way to RTS, on the engine's thread. False if the QP has left INIT meanwhile. */
    boolean bringUp(NegotiatedParameters agreed, int remoteRights) {
        if (qp.state() != QpState.INIT) {
            return false;
        }
        endpoint = new Endpoint(agreed.connection().route().localGid().toInetAddress(), qp.qpn(), agreed.firstPsn());
        toReadyToReceive(agreed.connection(), remoteRights, agreed.responder());
        toReadyToSend(agreed.requester());
        requested = QueuePairState.RTS;
        return true;
    }

    /** Takes a UD QP from RESET or INIT to ready to send. It receives the datagrams that carry this Q_Key. */
    public void bind(int qkey) {
        if (!(qp instanceof UdQueuePair ud)) {
            throw new IllegalStateException("bind is for UD QPs; an " + qp.service() + " QP connects to its peer");
        }
        change(QueuePairState.RTS, () -> {
            ud.toInit(Rights.LOCAL_READ);
            ud.toReadyToReceive(qkey, device.pathMtu(), device.port::gids);
            ud.toReadyToSend(endpoint.firstPsn());
        });
    }

    /** From RESET to INIT, so that receives can be posted before the peer is known. */
    public void init() {
        change(QueuePairState.INIT, () -> qp.toInit(Rights.LOCAL_READ));
    }

    /** From INIT to RTR, for a QP that only serves its peer. */
    public void readyToReceive(Endpoint peer, ConnectOptions options) {
        requireState(QueuePairState.INIT, "go to RTR");
        var connection = connectionTo(peer, options);
        change(QueuePairState.RTR, () -> toReadyToReceive(connection, options.remoteRights, options.responderPolicy));
    }

    /** From RTR to RTS, with the options' timeout, retry counts and initiator depth. */
    public void readyToSend(ConnectOptions options) {
        requireConnected();
        change(QueuePairState.RTS, () -> toReadyToSend(options.requesterPolicy));
    }

    /** To ERROR, which completes all its work as {@link CompletionStatus#FLUSHED}. */
    public void fail() {
        change(QueuePairState.ERROR, () -> qp.toError("the application asked for it"));
    }

    /**
     * From any state to RESET. Work in its queues is dropped without completions. The QP gets a new first PSN, unless
     * its options chose one, so to connect again both ends must reset and trade their endpoints anew. A connection
     * through RDMA CM is closed.
     */
    public void reset() {
        connector.disconnect();
        change(QueuePairState.RESET, () -> {
            qp.toReset();
            endpoint = new Endpoint(endpoint.address(), qp.qpn(), newFirstPsn());
        });
    }

    /**
     * Queues a request, in state RTS.
     *
     * @throws IllegalArgumentException if the QP's transport or sizes do not allow the request
     * @throws IllegalStateException if the send queue is full, or a region of the request is closed
     */
    public void post(SendRequest request) {
        requireOpen();
        if (requested != QueuePairState.RTS && requested != QueuePairState.ERROR) {
            throw new IllegalStateException("a QP takes sends in state RTS, and this one is in " + requested);
        }
        request.requireFit(qp.service(), domain);
        sends.post(request);
    }

    /**
     * Queues room for a message, in any state but RESET.
     *
     * @throws IllegalStateException if the receive queue is full, or a region of the request is closed
     */
    public void post(ReceiveRequest request) {
        requireOpen();
        if (requested == QueuePairState.RESET) {
            throw new IllegalStateException("a QP in state RESET takes no receives: call init or connect first");
        }
        if (receives == null) {
            throw new IllegalStateException("this QP takes its receives from a shared queue: post them there");
        }
        receives.post(request);
    }

    /** How many more sends can be posted now. Ask on the thread that posts them. */
    public int sendRoom() {
        return sends.room();
    }

    public QueuePairState state() {
        return device.control(this, () -> QueuePairState.valueOf(qp.state().name()));
    }

    /** Why the QP is in error, in words for a user. */
    public Optional<String> failure() {
        return device.control(this, () -> Optional.ofNullable(qp.failure()));
    }

    /** A snapshot of this QP's own counters, by name. */
    public Map<String, Long> counters() {
        return device.control(this, () -> qp.probe().counters().snapshot());
    }

    /** The bits per second that DCQCN allows the QP now; infinite while it sets no limit. */
    public double rateLimit() {
        return device.control(this, () -> qp.rateLimitBps(device.engine.clockNs()));
    }

    /**
     * Spaces the packets of an RC or UC QP so that they carry no more than this many bits of payload a second, or less
     * if DCQCN says so. Time lost to a stall is made up for, up to a quarter of a second. Infinity lifts the limit.
     */
    public void pace(double payloadBitsPerSecond) {
        if (!(payloadBitsPerSecond >= Pacer.MIN_RATE_BPS)) {
            throw new IllegalArgumentException("a QP's rate must be at least " + Units.formatRate(Pacer.MIN_RATE_BPS));
        }
        device.command(this, () -> {
            Peer peer = qp.peer();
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
        return device.control(this, () -> Optional.ofNullable(qp.oddity()));
    }

    private org.jroce.transport.qp.QpConnection connectionTo(Endpoint peer, ConnectOptions options) {
        requireOpen();
        requireConnected();
        int pathMtu = options.pathMtuOn(device);
        Route route = device.route(endpoint.address(), peer.address(), options.path);
        return new org.jroce.transport.qp.QpConnection(
                route, peer.queuePairNumber(), peer.firstPsn(), pathMtu, options.path.trafficClass);
    }

    private void toReadyToReceive(org.jroce.transport.qp.QpConnection connection, int rights, ResponderPolicy policy) {
        qp.toInit(rights);
        if (qp instanceof RcQueuePair rc) {
            rc.toReadyToReceive(connection, policy);
        } else if (qp instanceof UcQueuePair uc) {
            uc.toReadyToReceive(connection);
        }
    }

    private void toReadyToSend(RequesterPolicy policy) {
        if (qp instanceof RcQueuePair rc) {
            rc.toReadyToSend(endpoint.firstPsn(), policy);
        } else if (qp instanceof UcQueuePair uc) {
            uc.toReadyToSend(endpoint.firstPsn());
        }
    }

    private void requireConnected() {
        if (!qp.service().isConnected()) {
            throw new IllegalStateException("a UD QP has no peer to connect to: call bind");
        }
    }

    private void requireState(QueuePairState needed, String action) {
        if (requested != needed) {
            throw new IllegalStateException(
                    "a QP can " + action + " from " + needed + ", but this one is in " + requested);
        }
    }

    private void change(QueuePairState next, Runnable transition) {
        device.command(this, () -> {
            transition.run();
            requested = next;
        });
    }

    /** Work in its queues is dropped without completions. */
    @Override
    public void close() {
        closeWithChildren(() -> {
            used.forEach(resource -> resource.users--);
            device.command(device, () -> device.engine.destroy(qp));
        });
    }

    @Override
    public String toString() {
        return qp.toString();
    }
}
