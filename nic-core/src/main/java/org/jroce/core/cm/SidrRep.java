package org.jroce.core.cm;

/** The answer to a {@link SidrReq}. */
public record SidrRep(int receiverId, int status, int qpn, long serviceId, int qkey, PrivateData privateData)
        implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 136;
    public static final int FOUND = 0;
    public static final int NO_LISTENER = 1;
    public static final int REFUSED = 2;

    static SidrRep read(MadBody body) {
        return new SidrRep(
                body.bits(0, 0, 32),
                body.bits(4, 0, 8),
                body.bits(8, 0, 24),
                body.u64(12),
                body.bits(20, 0, 32),
                body.privateData(96));
    }

    @Override
    public void write(MadBody body) {
        body.bits(0, 0, 32, receiverId)
                .bits(4, 0, 8, status)
                .bits(8, 0, 24, qpn)
                .u64(12, serviceId)
                .bits(20, 0, 32, qkey)
                .privateData(96, privateData);
    }

    /** The {@link RejectReason} that comes nearest to a status other than {@link #FOUND}. */
    public int rejectReason() {
        return switch (status) {
            case NO_LISTENER -> RejectReason.NO_LISTENER;
            case REFUSED -> RejectReason.APPLICATION;
            case 3 -> RejectReason.NO_QP;
            default -> RejectReason.UNSUPPORTED;
        };
    }

    @Override
    public String toString() {
        return status == FOUND
                ? String.format("SIDR_REP with QP 0x%06x and Q_Key 0x%08x", qpn, qkey)
                : "SIDR_REP: " + RejectReason.describe(rejectReason());
    }
}
