package org.jroce.run;

import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Psn;
import org.jroce.transport.rc.ResponderPolicy;

/** A field of {@code ibv_qp_attr}, named after its flag in {@code ibv_qp_attr_mask}. */
enum QpAttribute {
    STATE(0, 6),
    CUR_STATE(1, 7),
    ACCESS_FLAGS(3),
    PKEY_INDEX(4, 0),
    PORT(5, 1),
    QKEY(6),
    /** The address vector is not a number, so {@link Requests.QpValues} has a separate field for it. */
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

    final int flag;
    private final int max;

    QpAttribute(int bit) {
        this(bit, ANY);
    }

    QpAttribute(int bit, int max) {
        this.flag = 1 << bit;
        this.max = max;
    }

    /** Programs draw PSNs at random, and count on the driver to cut them to 24 bits. */
    int check(long value) {
        if (this == RQ_PSN || this == SQ_PSN) {
            return Psn.of(value);
        }
        int checked = max == ANY ? (int) value : ErrnoException.upTo(toString(), value, max);
        return this == MAX_QP_RD_ATOMIC || this == MAX_DEST_RD_ATOMIC ? ResponderPolicy.roundUp(checked) : checked;
    }

    @Override
    public String toString() {
        return "IBV_QP_" + name();
    }
}
