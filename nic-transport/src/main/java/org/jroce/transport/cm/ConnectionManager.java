package org.jroce.transport.cm;

import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.Drep;
import org.jroce.core.cm.Dreq;
import org.jroce.core.cm.IpCmHeader;
import org.jroce.core.cm.Mad;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.Rej;
import org.jroce.core.cm.RejectReason;
import org.jroce.core.cm.Req;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.cm.SidrRep;
import org.jroce.core.cm.SidrReq;
import org.jroce.core.cm.Subject;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.qp.Nic;
import org.jspecify.annotations.Nullable;

/** Takes the packets for QP 1. A request goes to its listener, and any other message to the {@link CmId} it names. */
public final class ConnectionManager {
    private final CmContext context;
    private final CmHost host;
    private final Probe probe;
    private final Map<Long, CmEventHandler> listeners = new HashMap<>();

    /** Receives the requests for one service. */
    public interface CmEventHandler {
        /** If not, a request is dropped, and comes again. */
        boolean hasRoom();

        void onRequest(CmId id);

        /** Whether it listens on this one of the device's addresses. */
        default boolean serves(Gid address) {
            return true;
        }
    }

    public ConnectionManager(Nic nic, CmHost host, int firstQpn, RandomGenerator random) {
        this.context = new CmContext(nic, firstQpn, random);
        this.host = host;
        this.probe = context.probe;
    }

    /** False if the service has a listener already. */
    public boolean listen(long serviceId, CmEventHandler listener) {
        return listeners.putIfAbsent(serviceId, listener) == null;
    }

    public void stopListening(long serviceId) {
        listeners.remove(serviceId);
    }

    /** Whether it remembers no connection that is under way or up. */
    public boolean isEmpty() {
        return context.table.size() == 0;
    }

    public CmId connect(Route route, int port, ConnectionParameters parameters) {
        return parameters.qp().service() == Service.UD
                ? new CmLookup(context, route, port, parameters)
                : new CmConnection(context, route, port, parameters);
    }

    public void onPacket(Packet packet) {
        Counter fault = findFault(packet);
        Mad mad = fault == null ? Mad.parse(packet.copyOfPayload()) : null;
        if (mad == null) {
            probe.dropped(fault == null ? Counter.CM_IGNORED : fault);
            return;
        }
        CmMessage message = mad.message();
        probe.received(packet);
        probe.managed(Counter.CM_RX_MESSAGES, message);
        CmId id = context.table.find(packet.source(), mad);
        if (message instanceof Req || message instanceof SidrReq) {
            onRequest(id, host.routeBack(packet), mad);
        } else if (id != null) {
            id.onMessage(mad);
        } else if (message instanceof Dreq dreq && !host.isQpElsewhere(dreq.receiverQpn())) {
            // The connection is gone, and our first DREP may have been lost.
            answer(host.routeBack(packet), mad, new Drep(dreq.receiverId(), dreq.senderId()));
        } else {
            probe.dropped(Counter.CM_IGNORED);
        }
    }

    /** QP 1 takes only datagrams with its well-known Q_Key (IBA C9-49). */
    private @Nullable Counter findFault(Packet packet) {
        if (packet.opcode() != Opcode.UD_SEND_ONLY) {
            return Counter.RX_WRONG_SERVICE;
        }
        if (packet.deth().qkey() != Mad.QKEY) {
            return Counter.RX_BAD_QKEY;
        }
        // Only a GRH can hold an IPv4 address in the form of a GID.
        boolean isIpv4InIpv6 =
                packet.framing() == Framing.ROCE_V2_IPV6 && packet.destination().isIpv4();
        return host.hasAddress(packet.destination()) && !isIpv4InIpv6 ? null : Counter.RX_WRONG_ADDRESS;
    }

    private void onRequest(@Nullable CmId known, Route back, Mad mad) {
        CmMessage request = mad.message();
        CmTable.Ended ended = context.table.findEnded(back.remoteGid(), mad);
        if (known != null) {
            probe.count(Counter.CM_DUPLICATES);
            known.onRepeatedRequest();
        } else if (ended != null) {
            probe.count(Counter.CM_DUPLICATES);
            if (ended.finalAnswer() != null) {
                answer(back, mad, ended.finalAnswer());
            }
        } else if (request instanceof Req req) {
            onReq(back, mad, req);
        } else if (request instanceof SidrReq req) {
            onSidrReq(back, mad, req);
        }
    }

    /** The reasons for a REJ are those of IBA 12.6.7.2. */
    private void onReq(Route back, Mad mad, Req req) {
        CmEventHandler listener = ServiceId.isForDatagrams(req.serviceId()) ? null : listenerFor(req.serviceId(), back);
        IpCmHeader addresses = IpCmHeader.parse(req.privateData());
        Req.Path path = req.path();
        if (listener == null && host.isServedElsewhere(req.serviceId())) {
            probe.dropped(Counter.CM_IGNORED);
        } else if (listener == null) {
            reject(back, mad, RejectReason.NO_LISTENER);
        } else if (!req.service().isConnected()) {
            reject(back, mad, RejectReason.BAD_TRANSPORT);
        } else if (addresses == null) {
            reject(back, mad, RejectReason.UNSUPPORTED);
        } else if (!path.senderGid().equals(back.remoteGid())
                || !path.receiverGid().equals(back.localGid())) {
            reject(back, mad, RejectReason.BAD_GID);
        } else if (req.pathMtuBytes() == 0 || req.pathMtuBytes() > host.pathMtuBytes()) {
            reject(back, mad, RejectReason.BAD_MTU);
        } else if (context.table.disconnectStale(req.qp())) {
            reject(back, mad, RejectReason.STALE_CONNECTION);
        } else if (hasRoom(listener)) {
            CmId id = new CmConnection(context, host.follow(back).withFlowLabel(path.flowLabel()), req);
            id.onRequest(mad, addresses, req.privateData());
            listener.onRequest(id);
        }
    }

    private void onSidrReq(Route back, Mad mad, SidrReq req) {
        CmEventHandler listener = ServiceId.isForDatagrams(req.serviceId()) ? listenerFor(req.serviceId(), back) : null;
        IpCmHeader addresses = IpCmHeader.parse(req.privateData());
        if (listener == null && host.isServedElsewhere(req.serviceId())) {
            probe.dropped(Counter.CM_IGNORED);
        } else if (listener == null || addresses == null) {
            answer(
                    back,
                    mad,
                    new SidrRep(req.senderId(), SidrRep.NO_LISTENER, 0, req.serviceId(), 0, PrivateData.NONE));
        } else if (hasRoom(listener)) {
            CmId id = new CmLookup(context, back, req);
            id.onRequest(mad, addresses, req.privateData());
            listener.onRequest(id);
        }
    }

    private @Nullable CmEventHandler listenerFor(long serviceId, Route back) {
        CmEventHandler listener = listeners.get(serviceId);
        return listener != null && listener.serves(back.localGid()) ? listener : null;
    }

    private boolean hasRoom(CmEventHandler listener) {
        boolean hasRoom = listener.hasRoom();
        if (!hasRoom) {
            probe.dropped(Counter.CM_OVERFLOW);
        }
        return hasRoom;
    }

    private void reject(Route back, Mad request, int reason) {
        int peerId = request.message().senderId();
        answer(back, request, new Rej(CmMessage.NO_ID, peerId, Subject.REQ, reason, context.guid, PrivateData.NONE));
    }

    private void answer(Route back, Mad question, CmMessage answer) {
        context.qp1.send(back, 0, new Mad(question.transactionId(), answer));
    }
}
