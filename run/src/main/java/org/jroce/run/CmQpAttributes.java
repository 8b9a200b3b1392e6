package org.jroce.run;

import org.jroce.core.cm.ServiceId;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.rc.RequesterPolicy;

/** The attributes that RDMA CM gives a QP for each of its states. */
final class CmQpAttributes {
    private CmQpAttributes() {}

    /** The regions and the responder resources still decide what the peer can do. */
    static QpAttributes toInit() {
        return onPort().with(QpAttribute.ACCESS_FLAGS, Rights.REMOTE_WRITE | Rights.REMOTE_READ | Rights.REMOTE_ATOMIC);
    }

    static QpAttributes forDatagrams(QpState state) {
        return switch (state) {
            case INIT -> onPort().with(QpAttribute.QKEY, ServiceId.DATAGRAM_QKEY);
            case RTR -> QpAttributes.forState(state);
            case RTS -> QpAttributes.forState(state).with(QpAttribute.SQ_PSN, 0);
            default -> throw noAttributesFor(state);
        };
    }

    static QpAttributes forConnection(QpState state, Service service, NegotiatedParameters agreed, HostedCmId id) {
        QpAttributes attributes = QpAttributes.forState(state);
        QpConnection connection = agreed.connection();
        if (state == QpState.RTR) {
            attributes
                    .withPath(
                            AddressAttributes.of(connection.route(), connection.trafficClass(), id.program.adapter),
                            connection.route())
                    .withPathMtu(connection.pathMtuBytes())
                    .with(QpAttribute.DEST_QPN, connection.remoteQpn())
                    .with(QpAttribute.RQ_PSN, connection.expectedPsn());
            return service != Service.RC
                    ? attributes
                    : attributes
                            .with(
                                    QpAttribute.MAX_DEST_RD_ATOMIC,
                                    agreed.responder().responderResources())
                            .with(QpAttribute.MIN_RNR_TIMER, agreed.responder().rnrTimerCode());
        }
        if (state != QpState.RTS) {
            throw noAttributesFor(state);
        }
        RequesterPolicy requester = agreed.requester();
        attributes.with(QpAttribute.SQ_PSN, agreed.firstPsn());
        return service != Service.RC
                ? attributes
                : attributes
                        .with(QpAttribute.TIMEOUT, id.options.ackTimeoutCode.orElse(requester.timeoutCode()))
                        .with(QpAttribute.RETRY_CNT, requester.retries())
                        .with(QpAttribute.RNR_RETRY, requester.rnrRetries())
                        .with(QpAttribute.MAX_QP_RD_ATOMIC, requester.initiatorDepth());
    }

    private static QpAttributes onPort() {
        return QpAttributes.forState(QpState.INIT)
                .with(QpAttribute.PKEY_INDEX, 0)
                .with(QpAttribute.PORT, Adapter.PORT_NUMBER);
    }

    private static ErrnoException noAttributesFor(QpState state) {
        return new ErrnoException(Errno.EINVAL, "RDMA CM has no attributes for state " + state);
    }
}
