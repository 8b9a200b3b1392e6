package org.jroce.verbs.internal.core;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jspecify.annotations.Nullable;

/** Some or all of a QP's attributes: an {@code ibv_qp_attr} with its mask. */
public final class QpAttributes {
    /** A device has one port. */
    public static final int PORT_NUMBER = 1;

    private static final QpState[] STATES = QpState.values();

    private final Map<QpAttribute, Integer> values = new EnumMap<>(QpAttribute.class);
    private @Nullable Route route;
    private int trafficClass;

    /** A simulation's path MTU, which need not be one that has a code; 0 to go by the code. */
    private int exactPathMtuBytes;
    /** libibverbs has no attribute for this choice. */
    private boolean resumeWithFirst = true;

    /** @param accessOrQkey what the peer may do, or for UD the Q_Key */
    public static QpAttributes toInit(Service service, int accessOrQkey) {
        return new QpAttributes()
                .withState(QpState.INIT)
                .with(QpAttribute.PKEY_INDEX, 0)
                .with(QpAttribute.PORT, PORT_NUMBER)
                .with(service.isConnected() ? QpAttribute.ACCESS_FLAGS : QpAttribute.QKEY, accessOrQkey);
    }

    /** For an RC or UC QP. */
    public static QpAttributes toRtr(Service service, QpConnection connection, ResponderPolicy responder) {
        QpAttributes attributes = new QpAttributes()
                .withState(QpState.RTR)
                .withPath(connection.route(), connection.trafficClass())
                .with(QpAttribute.PATH_MTU, codeOfPathMtu(connection.pathMtuBytes()))
                .with(QpAttribute.DEST_QPN, connection.remoteQpn())
                .with(QpAttribute.RQ_PSN, connection.expectedPsn());
        attributes.exactPathMtuBytes = connection.pathMtuBytes();
        attributes.resumeWithFirst = responder.resumeWithFirst();
        return !service.isReliable()
                ? attributes
                : attributes
                        .with(QpAttribute.MAX_DEST_RD_ATOMIC, responder.responderResources())
                        .with(QpAttribute.MIN_RNR_TIMER, responder.rnrTimerCode());
    }

    private static int codeOfPathMtu(int bytes) {
        return Integer.numberOfTrailingZeros(Integer.highestOneBit(Math.min(bytes, PathMtu.MAX_BYTES))) - 7;
    }

    /** For a UC or UD QP. */
    public static QpAttributes toRts(int firstPsn) {
        return new QpAttributes().withState(QpState.RTS).with(QpAttribute.SQ_PSN, firstPsn);
    }

    public static QpAttributes toRts(Service service, int firstPsn, RequesterPolicy requester) {
        return !service.isReliable()
                ? toRts(firstPsn)
                : toRts(firstPsn)
                        .with(QpAttribute.TIMEOUT, requester.timeoutCode())
                        .with(QpAttribute.RETRY_CNT, requester.retries())
                        .with(QpAttribute.RNR_RETRY, requester.rnrRetries())
                        .with(QpAttribute.MAX_QP_RD_ATOMIC, requester.initiatorDepth());
    }

    /** The number in {@code ibv_qp_state}, where SQE lies between SQD and ERROR. */
    public static int codeOf(QpState state) {
        return switch (state) {
            case RESET -> 0;
            case INIT -> 1;
            case RTR -> 2;
            case RTS -> 3;
            case SQD -> 4;
            case ERROR -> 6;
        };
    }

    /** @throws UnsupportedOperationException for SQE */
    public static QpState stateOf(int code) {
        for (QpState state : STATES) {
            if (codeOf(state) == code) {
                return state;
            }
        }
        throw new UnsupportedOperationException("there is no state SQE");
    }

    public QpAttributes with(QpAttribute attribute, int value) {
        values.put(attribute, value);
        return this;
    }

    public QpAttributes withState(QpState state) {
        return with(QpAttribute.STATE, codeOf(state));
    }

    public QpAttributes withPath(Route route, int trafficClass) {
        this.route = route;
        this.trafficClass = trafficClass;
        return with(QpAttribute.AV, 0);
    }

    /** It takes effect with the path. */
    public QpAttributes resumingReadsWithFirst(boolean withFirst) {
        resumeWithFirst = withFirst;
        return this;
    }

    public Set<QpAttribute> given() {
        return values.keySet();
    }

    /** The {@code ibv_qp_attr_mask} of the attributes that are given. */
    public int mask() {
        return given().stream().mapToInt(attribute -> attribute.flag).sum();
    }

    public boolean has(QpAttribute attribute) {
        return values.containsKey(attribute);
    }

    /** 0 if it is not given. */
    public int get(QpAttribute attribute) {
        return values.getOrDefault(attribute, 0);
    }

    /** Null unless {@link QpAttribute#AV} is given. */
    public @Nullable Route route() {
        return route;
    }

    public int trafficClass() {
        return trafficClass;
    }

    void update(QpAttributes change) {
        values.putAll(change.values);
        if (change.route != null) {
            withPath(change.route, change.trafficClass);
            resumeWithFirst = change.resumeWithFirst;
            exactPathMtuBytes = change.exactPathMtuBytes;
        }
    }

    QpState stateOr(QpState present) {
        return has(QpAttribute.STATE) ? stateOf(get(QpAttribute.STATE)) : present;
    }

    int pathMtuBytes() {
        return 128 << get(QpAttribute.PATH_MTU);
    }

    QpConnection connection() {
        return new QpConnection(
                requireNonNull(route),
                get(QpAttribute.DEST_QPN),
                get(QpAttribute.RQ_PSN),
                exactPathMtuBytes > 0 ? exactPathMtuBytes : pathMtuBytes(),
                trafficClass);
    }

    ResponderPolicy responderPolicy() {
        return new ResponderPolicy(
                get(QpAttribute.MIN_RNR_TIMER), get(QpAttribute.MAX_DEST_RD_ATOMIC), resumeWithFirst);
    }

    RequesterPolicy requesterPolicy() {
        return new RequesterPolicy(
                get(QpAttribute.TIMEOUT),
                get(QpAttribute.RETRY_CNT),
                get(QpAttribute.RNR_RETRY),
                Math.max(1, get(QpAttribute.MAX_QP_RD_ATOMIC)));
    }
}
