package org.jroce.run;

import static org.jroce.run.QpAttribute.ACCESS_FLAGS;
import static org.jroce.run.QpAttribute.AV;
import static org.jroce.run.QpAttribute.CUR_STATE;
import static org.jroce.run.QpAttribute.DEST_QPN;
import static org.jroce.run.QpAttribute.MAX_DEST_RD_ATOMIC;
import static org.jroce.run.QpAttribute.MAX_QP_RD_ATOMIC;
import static org.jroce.run.QpAttribute.MIN_RNR_TIMER;
import static org.jroce.run.QpAttribute.PATH_MIG_STATE;
import static org.jroce.run.QpAttribute.PATH_MTU;
import static org.jroce.run.QpAttribute.PKEY_INDEX;
import static org.jroce.run.QpAttribute.PORT;
import static org.jroce.run.QpAttribute.QKEY;
import static org.jroce.run.QpAttribute.RETRY_CNT;
import static org.jroce.run.QpAttribute.RNR_RETRY;
import static org.jroce.run.QpAttribute.RQ_PSN;
import static org.jroce.run.QpAttribute.SQ_PSN;
import static org.jroce.run.QpAttribute.STATE;
import static org.jroce.run.QpAttribute.TIMEOUT;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.qp.QpState;

/**
 * Which attributes each change of a QP's state needs and allows. It is as strict as Linux, so that what passes here
 * runs there.
 */
final class Transitions {
    private static final Set<QpAttribute> CONNECTED_ONLY =
            EnumSet.of(ACCESS_FLAGS, AV, PATH_MTU, DEST_QPN, RQ_PSN, PATH_MIG_STATE);
    private static final Set<QpAttribute> RELIABLE_ONLY =
            EnumSet.of(TIMEOUT, RETRY_CNT, RNR_RETRY, MAX_QP_RD_ATOMIC, MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER);

    private static final Set<QpAttribute> SET_UP = EnumSet.of(PKEY_INDEX, PORT, QKEY, ACCESS_FLAGS);
    private static final Set<QpAttribute> WHILE_RUNNING =
            EnumSet.of(CUR_STATE, QKEY, ACCESS_FLAGS, MIN_RNR_TIMER, PATH_MIG_STATE);

    private record Rule(Set<QpAttribute> needed, Set<QpAttribute> optional) {}

    private Transitions() {}

    static void check(Service service, QpState from, QpState to, Set<QpAttribute> given) {
        Rule rule = ruleFor(from, to);
        String step = "going from " + from + " to " + to + ", a QP of type " + service;
        List<QpAttribute> missing = rule.needed.stream()
                .filter(attribute -> applies(attribute, service) && !given.contains(attribute))
                .toList();
        ErrnoException.check(missing.isEmpty(), step + " also needs " + missing);
        List<QpAttribute> surplus = given.stream()
                .filter(attribute -> attribute != STATE)
                .filter(attribute -> !applies(attribute, service)
                        || !(rule.needed.contains(attribute) || rule.optional.contains(attribute)))
                .toList();
        ErrnoException.check(surplus.isEmpty(), step + " does not take " + surplus);
    }

    private static Rule ruleFor(QpState from, QpState to) {
        if (to == QpState.RESET || (to == QpState.ERROR && from != QpState.RESET)) {
            return new Rule(Set.of(), Set.of());
        } else if (from == QpState.RESET && to == QpState.INIT) {
            return new Rule(SET_UP, Set.of());
        } else if (from == QpState.INIT && to == QpState.INIT) {
            return new Rule(Set.of(), SET_UP);
        } else if (from == QpState.INIT && to == QpState.RTR) {
            return new Rule(
                    EnumSet.of(AV, PATH_MTU, DEST_QPN, RQ_PSN, MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER),
                    EnumSet.of(PKEY_INDEX, QKEY, ACCESS_FLAGS));
        } else if (from == QpState.RTR && to == QpState.RTS) {
            return new Rule(EnumSet.of(SQ_PSN, TIMEOUT, RETRY_CNT, RNR_RETRY, MAX_QP_RD_ATOMIC), WHILE_RUNNING);
        } else if (from == QpState.RTS && to == QpState.RTS) {
            return new Rule(Set.of(), WHILE_RUNNING);
        }
        throw new ErrnoException(Errno.EINVAL, "a QP cannot go from " + from + " to " + to);
    }

    private static boolean applies(QpAttribute attribute, Service service) {
        if (attribute == QKEY) {
            return service == Service.UD;
        }
        return RELIABLE_ONLY.contains(attribute)
                ? service == Service.RC
                : service.isConnected() || !CONNECTED_ONLY.contains(attribute);
    }
}
