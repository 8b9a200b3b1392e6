package org.jroce.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.Rej;
import org.jroce.core.cm.SidrRep;
import org.jroce.transport.cm.CmConnection;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.CmLookup;

/**
 * A peer's wish to connect. It waits, and is asked for patience, until it is accepted, rejected or closed; closing
 * rejects it. As thread-safe as its device.
 */
public final class ConnectionRequest extends Resource {
    private final Listener listener;
    private final Device device;
    private final CmId id;

    ConnectionRequest(Listener listener, CmId id) {
        super(listener, "connection request");
        this.listener = listener;
        this.device = listener.device;
        this.id = id;
    }

    public InetSocketAddress peer() {
        return new InetSocketAddress(id.route().remoteGid().toInetAddress(), id.peerPort());
    }

    /** Which of the device's addresses it came to. */
    public InetAddress localAddress() {
        return id.route().localGid().toInetAddress();
    }

    /** What the accepting QP must be. */
    public Transport transport() {
        return Transport.valueOf(id.service().name());
    }

    /** The path MTU that the peer has chosen for both ends. For UD, the device's. */
    public int pathMtu() {
        return id instanceof CmConnection connection ? connection.request().pathMtuBytes() : device.pathMtu();
    }

    /** A copy of the peer's private data. No length travels, so zeros follow it up to 56 bytes, or 180 for UD. */
    public byte[] privateData() {
        return id.peerData().toBytes();
    }

    /** Accepts with the default options. */
    public Connection accept(QueuePair qp) {
        return accept(qp, ConnectOptions.defaults());
    }

    /**
     * Takes a QP from RESET or INIT to ready to send, and tells the peer. Post its first receives before, since the
     * peer may send at once. The request's address, path MTU, traffic class, VLAN, ACK timeout and retry counts take
     * the place of those in the options. A UD QP is only named to the peer, and may be named to many.
     */
    public Connection accept(QueuePair qp, ConnectOptions options) {
        if (!qp.device.equals(device)) {
            throw new IllegalArgumentException("the QP belongs to another device");
        }
        synchronized (lock()) {
            requireOpen();
            Connection connection = qp.connector.accept(id, options, () -> device.services.release(listener.serviceId));
            device.services.hold(listener.serviceId);
            closeWithChildren(() -> {});
            return connection;
        }
    }

    /** Refuses, with up to 148 bytes for the peer's application, or 136 for UD. */
    public void reject(byte[] privateData) {
        PrivateData data = PrivateData.of(privateData)
                .requireAtMost(
                        id instanceof CmLookup ? SidrRep.PRIVATE_DATA_BYTES : Rej.PRIVATE_DATA_BYTES, "a rejection");
        synchronized (lock()) {
            device.command(this, () -> id.reject(data));
            close();
        }
    }

    @Override
    public void close() {
        closeWithChildren(() -> device.command(device, id::disconnect));
    }

    @Override
    public String toString() {
        return "ConnectionRequest from " + id;
    }
}
