package org.jroce.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jroce.transport.cm.CmFailure;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.CmLookup;
import org.jroce.transport.cm.CmState;
import org.jroce.verbs.internal.core.CmEndpoint;

/**
 * A QP's connection through RDMA CM, or for UD the answer to which QP serves a port. Closing it, or its QP, disconnects
 * without waiting for the peer. As thread-safe as its device.
 */
public final class Connection extends Resource {
    private final QueuePair queuePair;
    private final CmId id;

    Connection(QueuePair queuePair, CmEndpoint endpoint) {
        super(queuePair.driver, endpoint);
        this.queuePair = queuePair;
        this.id = endpoint.id;
        id.watch(this::reportEnd);
        reportEnd(); // The peer may have given up before its request was accepted.
    }

    private void reportEnd() {
        if (id.state() == CmState.CLOSED) {
            CmFailure failure = id.failure();
            queuePair.device.raise(
                    AsyncEvent.Kind.DISCONNECTED,
                    this,
                    failure == null ? "the connection to " + id + " has ended" : failure.message());
        }
    }

    /** The local QP of this connection. */
    public QueuePair queuePair() {
        return queuePair;
    }

    public ConnectionState state() {
        return switch (id.state()) {
            case REQ_SENT, REQ_RECEIVED, REP_SENT, REP_RECEIVED -> ConnectionState.CONNECTING;
            case ESTABLISHED -> ConnectionState.ESTABLISHED;
            case DREQ_SENT -> ConnectionState.DISCONNECTING;
            case CLOSED -> id.failure() == null ? ConnectionState.DISCONNECTED : ConnectionState.FAILED;
        };
    }

    /**
     * Waits for the handshake to end.
     *
     * @return false if it is still going on
     * @throws ConnectionException if the peer refused, or did not answer in all the attempts that the options allow
     */
    public boolean awaitEstablished(Duration timeout) throws InterruptedException {
        boolean ended = waitUntil(() -> state() != ConnectionState.CONNECTING, timeout);
        CmFailure failure = id.failure();
        if (failure != null) {
            throw new ConnectionException(failure);
        }
        return ended;
    }

    /** Puts the QP in error, which flushes its work, and tells the peer. It does not wait. */
    public void disconnect() {
        run(id::disconnect);
    }

    /**
     * Waits until the peer has disconnected, or has answered our {@link #disconnect}.
     *
     * @return false if neither happened in time
     */
    public boolean awaitDisconnected(Duration timeout) throws InterruptedException {
        return waitUntil(() -> id.state() == CmState.CLOSED, timeout);
    }

    public InetSocketAddress peer() {
        return new InetSocketAddress(id.route().remoteGid().toInetAddress(), id.peerPort());
    }

    public InetAddress localAddress() {
        return id.route().localGid().toInetAddress();
    }

    /** The peer's QP. A UD server is not told, and gets 0. */
    public int peerQueuePairNumber() {
        requireAnswer();
        return id.peerQpn();
    }

    /** For a UD client, the Q_Key that the peer's QP wants; otherwise 0. */
    public int peerQkey() {
        requireAnswer();
        return id instanceof CmLookup lookup ? lookup.peerQkey() : 0;
    }

    /** A copy of the private data in the peer's request or acceptance, followed by zeros. */
    public byte[] privateData() {
        requireAnswer();
        return id.peerData().toBytes();
    }

    private void requireAnswer() {
        if (id.state() == CmState.REQ_SENT) {
            throw new IllegalStateException("the peer has not answered yet");
        }
    }

    @Override
    public String toString() {
        return "Connection to " + id + ", " + state();
    }
}
