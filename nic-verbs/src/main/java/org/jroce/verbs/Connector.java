package org.jroce.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Function;
import org.agrona.CloseHelper;
import org.jroce.core.cm.IpCmHeader;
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
import org.jroce.transport.cm.CmQp;
import org.jroce.transport.cm.ConnectionParameters;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.unreliable.UdQueuePair;
import org.jspecify.annotations.Nullable;

/** Hands one QP to the connection manager, as the active or the passive end. */
final class Connector {
    private final QueuePair owner;
    private final org.jroce.transport.qp.QpContext qp;
    private final Device device;
    private final @Nullable InetAddress chosenAddress;
    private volatile @Nullable Connection latest;

    Connector(QueuePair owner, org.jroce.transport.qp.QpContext qp, @Nullable InetAddress chosenAddress) {
        this.owner = owner;
        this.qp = qp;
        this.device = owner.device;
        this.chosenAddress = chosenAddress;
    }

    Connection connect(InetSocketAddress listener, ConnectOptions options) {
        if (listener.isUnresolved()) {
            throw new IllegalArgumentException("cannot resolve the host name '" + listener.getHostString() + "'");
        }
        int roomBytes = qp.service() == Service.UD ? SidrReq.PRIVATE_DATA_BYTES : Req.PRIVATE_DATA_BYTES;
        options.privateData.requireAtMost(roomBytes - IpCmHeader.LENGTH, "a request");
        InetAddress host = listener.getAddress();
        Route route = device.route(chosenAddress == null ? device.addressFor(host) : chosenAddress, host, options.path);
        return begin(
                options, () -> {}, proposal -> device.connectionManager.connect(route, listener.getPort(), proposal));
    }

    Connection accept(CmId id, ConnectOptions options, Runnable onClose) {
        if (id.service() != qp.service()) {
            throw new IllegalArgumentException(
                    "the peer asks for " + id.service() + ", and this QP is " + qp.service());
        }
        int roomBytes = qp.service() == Service.UD ? SidrRep.PRIVATE_DATA_BYTES : Rep.PRIVATE_DATA_BYTES;
        options.privateData.requireAtMost(roomBytes, "an acceptance");
        return begin(options, onClose, proposal -> {
            if (id instanceof CmConnection connection) {
                connection.accept(proposal, options.path.udpSourcePort);
            } else if (id instanceof CmLookup lookup && qp instanceof UdQueuePair ud) {
                lookup.accept(ud.qpn(), ud.qkey(), options.privateData);
            }
            return id;
        });
    }

    void disconnect() {
        if (qp.service().isConnected()) {
            CloseHelper.close(latest);
        }
    }

    private Connection begin(ConnectOptions options, Runnable onClose, Function<ConnectionParameters, CmId> firstStep) {
        ConnectionParameters proposal = new ConnectionParameters(
                new OwnQp(options.remoteRights),
                0,
                owner.endpoint().firstPsn(),
                options.pathMtuOn(device),
                options.path.trafficClass,
                options.responderPolicy,
                options.requesterPolicy,
                options.retransmission,
                options.privateData);
        return owner.adopt(() -> {
            prepareQp();
            Connection connection =
                    new Connection(owner, device, device.control(owner, () -> firstStep.apply(proposal)), onClose);
            latest = connection;
            return connection;
        });
    }

    private void prepareQp() {
        Connection earlier = latest;
        if (!qp.service().isConnected()) {
            if (owner.state() != QueuePairState.RTS) {
                owner.bind(ServiceId.DATAGRAM_QKEY);
            }
        } else if (earlier != null && earlier.state() == ConnectionState.CONNECTING) {
            throw new IllegalStateException("the QP is being connected already");
        } else {
            owner.init();
            disconnect(); // An attempt that failed.
        }
    }

    /** The connection manager brings the QP up and stops it, with no step left to the application. */
    private final class OwnQp implements CmQp {
        private final int remoteRights;

        OwnQp(int remoteRights) {
            this.remoteRights = remoteRights;
        }

        @Override
        public Service service() {
            return qp.service();
        }

        @Override
        public int qpn() {
            return qp.qpn();
        }

        @Override
        public boolean usesSrq() {
            return !qp.ownsReceiveQueue();
        }

        @Override
        public boolean bringUp(NegotiatedParameters agreement) {
            return owner.bringUp(agreement, remoteRights);
        }

        @Override
        public boolean establishesByItself() {
            return false;
        }

        @Override
        public void onNextPacket(Runnable action) {
            qp.onNextPacket(action);
        }

        @Override
        public void stop(String reason) {
            if (qp.state() == QpState.RTS) {
                qp.toError(reason);
            }
        }
    }
}
