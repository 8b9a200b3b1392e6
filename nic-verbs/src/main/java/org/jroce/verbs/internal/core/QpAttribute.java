package org.jroce.verbs.internal.core;

import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Psn;
import org.jroce.transport.rc.ResponderPolicy;

/** A field of {@code ibv_qp_attr}, named after its flag in {@code ibv_qp_attr_mask}. */
public enum QpAttribute {
    STATE(0, 6),
    CUR_STATE(1, 7),
    EN_SQD_ASYNC_NOTIFY(2),
    ACCESS_FLAGS(3),
    PKEY_INDEX(4, 0),
    PORT(5),
    QKEY(6),
    /** The address vector. Its value is a route, and not a number. */
    AV(7),
    PATH_MTU(8, 5),
    TIMEOUT(9, 31),
    RETRY_CNT(10, 7),
    RNR_RETRY(11, 7),
    RQ_PSN(12),
    MAX_QP_RD_ATOMIC(13, 128),
    MIN_RNR_TIMER(15, 31),
    SQ_PSN(16),
    MAX_DEST_RD_ATOMIC(17, 128),
    PATH_MIG_STATE(18, 0),
    DEST_QPN(20, Bth.MAX_QPN);

    private static final int ANY = -1;

    public final int flag;
    private final int max;

    QpAttribute(int bit) {
        this(bit, ANY);
    }

    QpAttribute(int bit, int max) {
        this.flag = 1 << bit;
        this.max = max;
    }

    /** Returns the value as the QP will use it. Programs draw PSNs at random, and expect them to be cut to 24 bits. */
    public int check(long value) {
        if (this == PORT && value != QpAttributes.PORT_NUMBER) {
            throw new IllegalArgumentException("the device has only port 1");
        }
        if (this == RQ_PSN || this == SQ_PSN) {
            return Psn.of(value);
        }
        int checked = max == ANY ? (int) value : Arguments.range(toString(), value, 0, max);
        return this == MAX_QP_RD_ATOMIC || this == MAX_DEST_RD_ATOMIC ? ResponderPolicy.roundUp(checked) : checked;
    }

    @Override
    public String toString() {
        return "IBV_QP_" + name();
    }
}
