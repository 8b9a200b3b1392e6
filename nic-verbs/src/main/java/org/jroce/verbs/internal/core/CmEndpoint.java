package org.jroce.verbs.internal.core;

import org.agrona.CloseHelper;
import org.jroce.core.cm.IpCmHeader;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.Rej;
import org.jroce.core.cm.Rep;
import org.jroce.core.cm.Req;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.cm.SidrRep;
import org.jroce.core.cm.SidrReq;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.CmConnection;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.CmLookup;
import org.jroce.transport.cm.ConnectionParameters;

/**
 * One end of an RDMA CM connection, or for UD of one lookup of a QP. Closing it rejects the peer's request or
 * disconnects, without waiting for the peer.
 */
public final class CmEndpoint extends VerbsObject {
    public final CmId id;

    private final Runnable releasePort;

    CmEndpoint(Context context, CmId id, Runnable releasePort) {
        super("connection");
        this.id = id;
        this.releasePort = releasePort;
        use(context);
    }

    /**
     * Sends a request.
     *
     * @param prepareQp runs once the parameters are known to be good, so that a refusal changes nothing
     */
    public static CmEndpoint connect(
            Context context, Route route, int port, ConnectionParameters own, Runnable prepareQp) {
        int roomBytes = own.qp().service() == Service.UD ? SidrReq.PRIVATE_DATA_BYTES : Req.PRIVATE_DATA_BYTES;
        own.privateData().requireAtMost(roomBytes - IpCmHeader.LENGTH, "a request");
        prepareQp.run();
        return new CmEndpoint(context, context.engine.connectionManager().connect(route, port, own), () -> {});
    }

    /**
     * Accepts the peer's request. Nothing is sent if the peer has given up.
     *
     * @param udpSourcePort for RC and UC; 0 for the one that follows from the path
     * @param prepareQp as for {@link #connect}
     */
    public void accept(ConnectionParameters own, int udpSourcePort, Runnable prepareQp) {
        own.privateData()
                .requireAtMost(
                        id instanceof CmLookup ? SidrRep.PRIVATE_DATA_BYTES : Rep.PRIVATE_DATA_BYTES, "an acceptance");
        ManagedQp managed = own.qp() instanceof ManagedQp qp ? qp : null;
        if (managed != null && managed.service() != id.service()) {
            throw new IllegalArgumentException(
                    "the peer asks for " + id.service() + ", and this QP is " + managed.service());
        }
        prepareQp.run();
        if (id instanceof CmConnection connection) {
            connection.accept(own, udpSourcePort);
        } else if (id instanceof CmLookup lookup) {
            lookup.accept(
                    own.qp().qpn(), managed == null ? ServiceId.DATAGRAM_QKEY : managed.qkey(), own.privateData());
        }
    }

    /** The front gets no event for its own rejection. */
    public void reject(PrivateData privateData) {
        privateData.requireAtMost(
                id instanceof CmLookup ? SidrRep.PRIVATE_DATA_BYTES : Rej.PRIVATE_DATA_BYTES, "a rejection");
        id.watch(() -> {});
        id.reject(privateData);
    }

    @Override
    protected void release() {
        id.watch(() -> {}); // An application gets no event for what it has closed.
        CloseHelper.closeAll(id::disconnect, releasePort::run);
    }
}
