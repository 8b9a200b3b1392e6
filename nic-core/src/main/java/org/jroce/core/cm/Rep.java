package org.jroce.core.cm;

/** The reply that accepts a {@link Req}. Its sender's QP is ready to receive by now. */
public record Rep(int senderId, int receiverId, QpOffer qp, PrivateData privateData) implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 196;

    /** The longest that we take to acknowledge, 134 ms, as Soft-RoCE says of itself. */
    private static final int ACK_DELAY_CODE = 15;

    static Rep read(MadBody body) {
        QpOffer qp = new QpOffer(
                body.u64(28),
                body.bits(12, 0, 24),
                body.bits(20, 0, 24),
                body.bits(24, 0, 8),
                body.bits(25, 0, 8),
                body.bits(27, 0, 3),
                body.bits(27, 3, 1) == 1);
        return new Rep(body.senderId(), body.receiverId(), qp, body.privateData(36));
    }

    @Override
    public void write(MadBody body) {
        body.ids(senderId, receiverId)
                .bits(12, 0, 24, qp.qpn())
                .bits(20, 0, 24, qp.startingPsn())
                .bits(24, 0, 8, qp.responderResources())
                .bits(25, 0, 8, qp.initiatorDepth())
                .bits(26, 0, 5, ACK_DELAY_CODE)
                .bits(27, 0, 3, qp.rnrRetries())
                .bits(27, 3, 1, qp.usesSrq() ? 1 : 0)
                .u64(28, qp.guid())
                .privateData(36, privateData);
    }

    @Override
    public String toString() {
        return "REP from " + qp;
    }
}
