package org.jroce.run;

import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.QpOffer;

/** An {@code rdma_cm_event}. A field that is not set stays zero. */
final class CmEvent {
    /** With the numbers of {@code rdma_cm_event_type}. */
    enum Type {
        ADDR_RESOLVED(0),
        ADDR_ERROR(1),
        ROUTE_RESOLVED(2),
        CONNECT_REQUEST(4),
        CONNECT_RESPONSE(5),
        CONNECT_ERROR(6),
        UNREACHABLE(7),
        REJECTED(8),
        ESTABLISHED(9),
        DISCONNECTED(10),
        MULTICAST_JOIN(12);

        private final int code;

        Type(int code) {
            this.code = code;
        }
    }

    private static final QpOffer NO_OFFER = new QpOffer(0, 0, 0, 0, 0, 0, false);

    private final Type type;

    /** A negative errno, or the peer's reason for a rejection. */
    int status;

    int listenerHandle;
    QpOffer peer = NO_OFFER;
    int retries;
    int qkey;
    AddressAttributes path = AddressAttributes.NONE;
    PrivateData privateData = PrivateData.NONE;

    CmEvent(Type type) {
        this.type = type;
    }

    int typeCode() {
        return type.code;
    }

    /** The peer's initiator depth is the number of responder resources that it asks of us, and the other way round. */
    Replies.CmDetails details(CmAddress local, CmAddress remote) {
        return new Replies.CmDetails(
                status,
                listenerHandle,
                local,
                remote,
                path,
                peer.qpn(),
                qkey,
                /* responderResources= */ peer.initiatorDepth(),
                /* initiatorDepth= */ peer.responderResources(),
                retries,
                peer.rnrRetries(),
                peer.usesSrq(),
                privateData);
    }
}
