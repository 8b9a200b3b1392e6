package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.core.wire.Route;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpState;
import org.jspecify.annotations.Nullable;

/** Some or all of a QP's attributes: an {@code ibv_qp_attr} with its mask. */
final class QpAttributes {
    /** By their numbers in {@code ibv_qp_state}. There is no SQD or SQE. */
    private static final Map<QpState, Integer> STATE_CODES =
            Map.of(QpState.RESET, 0, QpState.INIT, 1, QpState.RTR, 2, QpState.RTS, 3, QpState.ERROR, 6);

    private final Map<QpAttribute, Integer> values = new EnumMap<>(QpAttribute.class);
    private AddressAttributes address = AddressAttributes.NONE;
    private @Nullable Route route;

    /** It may ask the kernel for a route. */
    static QpAttributes from(Requests.QpValues given, Adapter adapter, long waitedMs) {
        QpAttributes attributes = new QpAttributes();
        int mask = given.mask();
        for (QpAttribute attribute : QpAttribute.values()) {
            if ((mask & attribute.flag) != 0) {
                attributes.with(attribute, attribute.check(given.values().getOrDefault(attribute, 0L)));
            }
        }
        ErrnoException.check(
                mask == attributes.mask(),
                Errno.EOPNOTSUPP,
                "there are no alternate paths, and a QP has no rate limit and keeps its size");
        if (attributes.has(QpAttribute.AV)) {
            attributes.withPath(given.address(), given.address().resolve(adapter, waitedMs));
        }
        return attributes;
    }

    static QpAttributes forState(QpState state) {
        return new QpAttributes().with(QpAttribute.STATE, codeOf(state));
    }

    static int codeOf(QpState state) {
        return requireNonNull(STATE_CODES.get(state));
    }

    Requests.QpValues toValues() {
        Map<QpAttribute, Long> unsigned = new EnumMap<>(QpAttribute.class);
        values.forEach((attribute, value) -> unsigned.put(attribute, Integer.toUnsignedLong(value)));
        return new Requests.QpValues(mask(), unsigned, address);
    }

    QpAttributes with(QpAttribute attribute, int value) {
        values.put(attribute, value);
        return this;
    }

    QpAttributes withPath(AddressAttributes address, Route route) {
        this.address = address;
        this.route = route;
        return with(QpAttribute.AV, 0);
    }

    QpAttributes withPathMtu(int bytes) {
        return with(QpAttribute.PATH_MTU, Integer.numberOfTrailingZeros(bytes) - 7);
    }

    void update(QpAttributes change) {
        values.putAll(change.values);
        if (change.route != null) {
            withPath(change.address, change.route);
        }
    }

    Set<QpAttribute> given() {
        return values.keySet();
    }

    boolean has(QpAttribute attribute) {
        return values.containsKey(attribute);
    }

    int get(QpAttribute attribute) {
        return values.getOrDefault(attribute, 0);
    }

    QpState stateOr(QpState present) {
        return !has(QpAttribute.STATE)
                ? present
                : Stream.of(QpState.values())
                        .filter(state -> codeOf(state) == get(QpAttribute.STATE))
                        .findFirst()
                        .orElseThrow(() -> new ErrnoException(Errno.EOPNOTSUPP, "there are no states SQD and SQE"));
    }

    int pathMtuBytes() {
        return 128 << get(QpAttribute.PATH_MTU);
    }

    QpConnection connection() {
        return new QpConnection(
                requireNonNull(route),
                get(QpAttribute.DEST_QPN),
                get(QpAttribute.RQ_PSN),
                pathMtuBytes(),
                address.trafficClass());
    }

    private int mask() {
        return given().stream().mapToInt(attribute -> attribute.flag).sum();
    }
}
