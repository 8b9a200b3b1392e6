package org.jroce.verbs;

import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.Connection;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.queue.CompletionRing;

/**
 * One end of a reliable connection: a send queue and a receive queue.
 *
 * <p>One thread at a time may post to each of the two queues, and posting makes no garbage. The other methods are as
 * thread-safe as the device. A call that the QP's state does not allow throws {@link IllegalStateException}.
 */
public final class QueuePair extends Resource {
    private final Device device;
    private final QueuePairOptions options;
    private final org.jroce.transport.qp.QueuePair qp;
    private final Endpoint endpoint;
    private final Poster sends;
    private final Poster receives;

    /** The state last asked for. Only the engine knows of an error, and it flushes what is posted after one. */
    private volatile QueuePairState requested = QueuePairState.RESET;

    QueuePair(ProtectionDomain domain, QueuePairOptions options) {
        super(domain, "queue pair");
        this.device = domain.device;
        this.options = options;
        InetAddress address = options.address == null ? device.addresses().get(0) : options.address;
        if (!device.addresses().contains(address)) {
            throw new IllegalArgumentException(address.getHostAddress() + " is not an address of " + device.name());
        }
        QpConfig config = new QpConfig(
                domain.id,
                ringOf(options.sendCq),
                ringOf(options.receiveCq),
                options.sendDepth,
                options.receiveDepth,
                options.maxBuffers);
        this.qp = device.control(domain, () -> device.engine.createQueuePair(config));
        int firstPsn = options.firstPsn == null ? device.random.nextInt(Psn.MAX + 1) : options.firstPsn;
        this.endpoint = new Endpoint(address, qp.qpn(), firstPsn);
        this.sends = new Poster(device, qp.sendQueue(), "send queue", qp.qpn(), options.sendDepth, options.maxBuffers);
        this.receives = new Poster(
                device, qp.receiveQueue(), "receive queue", qp.qpn(), options.receiveDepth, options.maxBuffers);
        options.sendCq.users++;
        options.receiveCq.users++;
    }

    private CompletionRing ringOf(CompletionQueue cq) {
        cq.requireOpen();
        if (!cq.device.equals(device)) {
            throw new IllegalArgumentException("the completion queue belongs to another device");
        }
        return cq.ring;
    }

    /** What the peer needs for its own {@link #connect}. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Connects with the default options. */
    public void connect(Endpoint peer) {
        connect(peer, ConnectOptions.defaults());
    }

    /**
     * Takes the QP from RESET or INIT to ready to send. Nothing is exchanged with the peer, which must connect too.
     *
     * @throws DeviceException if the peer has no route, or its next hop does not answer
     */
    public void connect(Endpoint peer, ConnectOptions options) {
        Connection connection = connectionTo(peer, options);
        change(QueuePairState.RTS, () -> {
            qp.toInit(options.remoteRights);
            qp.toReadyToReceive(connection);
            qp.toReadyToSend(endpoint.firstPsn(), options.retryPolicy);
        });
    }

    /** From RESET to INIT, so that receives can be posted before the peer is known. */
    public void init() {
        change(QueuePairState.INIT, () -> qp.toInit(Rights.LOCAL_READ));
    }

    /** From INIT to RTR, for a QP that only serves its peer. */
    public void readyToReceive(Endpoint peer, ConnectOptions options) {
        requireState(QueuePairState.INIT, "go to RTR");
        Connection connection = connectionTo(peer, options);
        change(QueuePairState.RTR, () -> {
            qp.toInit(options.remoteRights);
            qp.toReadyToReceive(connection);
        });
    }

    /** From RTR to RTS, with the options' timeout and retry counts. */
    public void readyToSend(ConnectOptions options) {
        change(QueuePairState.RTS, () -> qp.toReadyToSend(endpoint.firstPsn(), options.retryPolicy));
    }

    /** To ERROR, which completes all its work as {@link CompletionStatus#FLUSHED}. */
    public void fail() {
        change(QueuePairState.ERROR, () -> qp.toError("the application asked for it"));
    }

    /** From any state to RESET. Work in its queues is dropped without completions. */
    public void reset() {
        change(QueuePairState.RESET, qp::toReset);
    }

    /**
     * Queues a request, in state RTS.
     *
     * @throws IllegalStateException if the send queue is full, or a region of the request is closed
     */
    public void post(SendRequest request) {
        requireOpen();
        if (requested != QueuePairState.RTS && requested != QueuePairState.ERROR) {
            throw new IllegalStateException("a QP takes sends in state RTS, and this one is in " + requested);
        }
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

    private Connection connectionTo(Endpoint peer, ConnectOptions options) {
        requireOpen();
        int pathMtu = options.pathMtuBytes == 0 ? device.pathMtu() : options.pathMtuBytes;
        if (pathMtu > device.pathMtu()) {
            throw new IllegalArgumentException(
                    "a path MTU of " + pathMtu + " is more than the " + device.pathMtu() + " of " + device.name());
        }
        Gid local = Gid.of(endpoint.address());
        Gid remote = Gid.of(peer.address());
        if (local.isIpv4() != remote.isIpv4()) {
            throw new IllegalArgumentException(
                    "the QP's address " + local + " and its peer's " + remote + " are of different families");
        }
        Route route = Host.ask(() -> device.port.route(local, remote));
        return new Connection(
                route, peer.queuePairNumber(), peer.firstPsn(), pathMtu, options.trafficClass, options.rnrTimerCode);
    }

    private void requireState(QueuePairState needed, String action) {
        if (requested != needed) {
            throw new IllegalStateException(
                    "a QP can " + action + " from " + needed + ", but this one is in " + requested);
        }
    }

    private void change(QueuePairState next, Runnable transition) {
        synchronized (lock) {
            device.command(this, transition);
            requested = next;
        }
    }

    /** Work in its queues is dropped without completions. */
    @Override
    public void close() {
        closeWithChildren(() -> {
            options.sendCq.users--;
            options.receiveCq.users--;
            device.command(device, () -> device.engine.destroy(qp));
        });
    }

    @Override
    public String toString() {
        return qp.toString();
    }
}
