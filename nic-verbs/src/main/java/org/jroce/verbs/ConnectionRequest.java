package org.jroce.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.agrona.CloseHelper;
import org.jroce.core.cm.PrivateData;
import org.jroce.transport.cm.CmConnection;
import org.jroce.transport.cm.CmId;
import org.jroce.verbs.internal.core.CmEndpoint;
import org.jroce.verbs.internal.core.CmListener;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jspecify.annotations.Nullable;

/**
 * A peer's request to connect. The peer is told to keep waiting until the request is accepted, rejected or closed.
 * Closing the request, or its listener, rejects it. As thread-safe as its device.
 */
public final class ConnectionRequest extends Resource {
    private final Device device;
    private final Undecided undecided;
    private final CmEndpoint endpoint;
    private final CmId id;

    /** Lives until the application decides. Unless the request was accepted, closing this rejects the request. */
    private static final class Undecided extends VerbsObject {
        @Nullable
        CmEndpoint request;

        Undecided(CmListener listener, CmEndpoint request) {
            super("connection request");
            this.request = request;
            use(listener);
        }

        @Override
        protected void release() {
            CloseHelper.close(request);
        }
    }

    ConnectionRequest(Device device, CmListener listener, CmEndpoint endpoint) {
        this(device, new Undecided(listener, endpoint), endpoint);
    }

    private ConnectionRequest(Device device, Undecided undecided, CmEndpoint endpoint) {
        super(device.driver, undecided);
        this.device = device;
        this.undecided = undecided;
        this.endpoint = endpoint;
        this.id = endpoint.id;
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
        return call(() -> {
            Connection connection = qp.accept(endpoint, options);
            undecided.request = null;
            undecided.close();
            return connection;
        });
    }

    /** Refuses, with up to 148 bytes for the peer's application, or 136 for UD. */
    public void reject(byte[] privateData) {
        run(() -> {
            endpoint.reject(PrivateData.of(privateData));
            undecided.close();
        });
    }

    @Override
    public String toString() {
        return "ConnectionRequest from " + id;
    }
}
