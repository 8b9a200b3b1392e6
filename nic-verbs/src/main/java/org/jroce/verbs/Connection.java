package org.jroce.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jroce.transport.cm.CmFailure;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.CmLookup;
import org.jroce.transport.cm.CmState;

/**
 * A QP's connection through RDMA CM, or for UD the answer to which QP serves a port. Closing it, or its QP, disconnects
 * without waiting for the peer. As thread-safe as its device.
 */
public final class Connection extends Resource {
    private final Device device;
    private final CmId id;
    private final Runnable onClose;

    Connection(QueuePair qp, Device device, CmId id, Runnable onClose) {
        super(qp, "connection");
        this.device = device;
        this.id = id;
        this.onClose = onClose;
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
        requireOpen();
        boolean ended =
                device.driver.await(() -> state() != ConnectionState.CONNECTING, TimeUnit.NANOSECONDS.convert(timeout));
        CmFailure failure = id.failure();
        if (failure != null) {
            throw new ConnectionException(failure);
        }
        return ended;
    }

    /** Puts the QP in error, which flushes its work, and tells the peer. It does not wait. */
    public void disconnect() {
        device.command(this, id::disconnect);
    }

    /**
     * Waits until the peer has disconnected, or has answered our {@link #disconnect}.
     *
     * @return false if neither happened in time
     */
    public boolean awaitDisconnected(Duration timeout) throws InterruptedException {
        requireOpen();
        return device.driver.await(() -> id.state() == CmState.CLOSED, TimeUnit.NANOSECONDS.convert(timeout));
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
    public void close() {
        closeWithChildren(() -> {
            device.command(device, id::disconnect);
            onClose.run();
        });
    }

    @Override
    public String toString() {
        return "Connection to " + id + ", " + state();
    }
}
