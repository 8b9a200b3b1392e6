package org.jroce.verbs.internal.core;

import static org.jroce.verbs.internal.core.QpAttribute.ACCESS_FLAGS;
import static org.jroce.verbs.internal.core.QpAttribute.AV;
import static org.jroce.verbs.internal.core.QpAttribute.CUR_STATE;
import static org.jroce.verbs.internal.core.QpAttribute.DEST_QPN;
import static org.jroce.verbs.internal.core.QpAttribute.MAX_DEST_RD_ATOMIC;
import static org.jroce.verbs.internal.core.QpAttribute.MAX_QP_RD_ATOMIC;
import static org.jroce.verbs.internal.core.QpAttribute.MIN_RNR_TIMER;
import static org.jroce.verbs.internal.core.QpAttribute.PATH_MIG_STATE;
import static org.jroce.verbs.internal.core.QpAttribute.PATH_MTU;
import static org.jroce.verbs.internal.core.QpAttribute.PKEY_INDEX;
import static org.jroce.verbs.internal.core.QpAttribute.PORT;
import static org.jroce.verbs.internal.core.QpAttribute.QKEY;
import static org.jroce.verbs.internal.core.QpAttribute.RETRY_CNT;
import static org.jroce.verbs.internal.core.QpAttribute.RNR_RETRY;
import static org.jroce.verbs.internal.core.QpAttribute.RQ_PSN;
import static org.jroce.verbs.internal.core.QpAttribute.SQ_PSN;
import static org.jroce.verbs.internal.core.QpAttribute.STATE;
import static org.jroce.verbs.internal.core.QpAttribute.TIMEOUT;

import java.util.EnumSet;
import java.util.Set;
import org.jroce.core.wire.Service;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.xrc.XrcInitiator;
import org.jroce.transport.xrc.XrcTarget;

/**
 * Which attributes each change of a QP's state needs and allows. The rules are as strict as those of Linux, so a
 * program that passes them also runs there.
 */
final class Transitions {
    private static final Set<QpAttribute> CONNECTED_ONLY =
            EnumSet.of(ACCESS_FLAGS, AV, PATH_MTU, DEST_QPN, RQ_PSN, PATH_MIG_STATE);
    private static final Set<QpAttribute> RELIABLE_ONLY =
            EnumSet.of(TIMEOUT, RETRY_CNT, RNR_RETRY, MAX_QP_RD_ATOMIC, MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER);

    private static final Set<QpAttribute> REQUESTER_ONLY = EnumSet.of(RETRY_CNT, RNR_RETRY, MAX_QP_RD_ATOMIC);
    private static final Set<QpAttribute> RESPONDER_ONLY = EnumSet.of(MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER);
    private static final Set<QpAttribute> WHILE_DRAINED = EnumSet.complementOf(
            EnumSet.of(CUR_STATE, QpAttribute.EN_SQD_ASYNC_NOTIFY, PATH_MTU, RQ_PSN, SQ_PSN, DEST_QPN));
    private static final Set<QpAttribute> SET_UP = EnumSet.of(PKEY_INDEX, PORT, QKEY, ACCESS_FLAGS);
    private static final Set<QpAttribute> WHILE_RUNNING =
            EnumSet.of(CUR_STATE, QKEY, ACCESS_FLAGS, MIN_RNR_TIMER, PATH_MIG_STATE);

    private static final Set<QpAttribute> NONE = EnumSet.noneOf(QpAttribute.class);

    private record Rule(Set<QpAttribute> needed, Set<QpAttribute> optional) {}

    private Transitions() {}

    static void check(QpContext qp, QpState from, QpState to, Set<QpAttribute> given) {
        Service service = qp.service();
        Rule rule = ruleFor(from, to);
        Set<QpAttribute> ignored =
                qp instanceof XrcInitiator ? RESPONDER_ONLY : qp instanceof XrcTarget ? REQUESTER_ONLY : NONE;
        Set<QpAttribute> missing = EnumSet.copyOf(rule.needed);
        missing.removeIf(
                attribute -> given.contains(attribute) || ignored.contains(attribute) || !applies(attribute, service));
        Set<QpAttribute> surplus = EnumSet.noneOf(QpAttribute.class);
        surplus.addAll(given);
        surplus.removeIf(attribute -> attribute == STATE
                || ignored.contains(attribute)
                || (applies(attribute, service)
                        && (rule.needed.contains(attribute) || rule.optional.contains(attribute))));
        if (!missing.isEmpty() || !surplus.isEmpty()) {
            throw new IllegalStateException("going from " + from + " to " + to + ", a QP of type " + service
                    + (missing.isEmpty() ? " does not take " + surplus : " also needs " + missing));
        }
    }

    private static Rule ruleFor(QpState from, QpState to) {
        if (to == QpState.RESET || (to == QpState.ERROR && from != QpState.RESET)) {
            return new Rule(NONE, NONE);
        } else if (from == QpState.RESET && to == QpState.INIT) {
            return new Rule(SET_UP, NONE);
        } else if (from == QpState.INIT && to == QpState.INIT) {
            return new Rule(NONE, SET_UP);
        } else if (from == QpState.INIT && to == QpState.RTR) {
            return new Rule(
                    EnumSet.of(AV, PATH_MTU, DEST_QPN, RQ_PSN, MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER),
                    EnumSet.of(PKEY_INDEX, QKEY, ACCESS_FLAGS));
        } else if (from == QpState.RTR && to == QpState.RTS) {
            return new Rule(EnumSet.of(SQ_PSN, TIMEOUT, RETRY_CNT, RNR_RETRY, MAX_QP_RD_ATOMIC), WHILE_RUNNING);
        } else if ((from == QpState.RTS || from == QpState.SQD) && to == QpState.RTS) {
            return new Rule(NONE, WHILE_RUNNING);
        } else if (from == QpState.RTS && to == QpState.SQD) {
            return new Rule(NONE, EnumSet.of(QpAttribute.EN_SQD_ASYNC_NOTIFY));
        } else if (from == QpState.SQD && to == QpState.SQD) {
            return new Rule(NONE, WHILE_DRAINED);
        }
        throw new IllegalStateException("a QP cannot go from " + from + " to " + to
                + (to == QpState.INIT ? ". This QP is in state " + from + ": reset it before it is set up again" : ""));
    }

    private static boolean applies(QpAttribute attribute, Service service) {
        if (attribute == QKEY) {
            return service == Service.UD;
        }
        return RELIABLE_ONLY.contains(attribute)
                ? service.isReliable()
                : service.isConnected() || !CONNECTED_ONLY.contains(attribute);
    }
}
