package org.jroce.core.cm;

/**
 * A refusal.
 *
 * @param reason one of {@link RejectReason}'s numbers
 * @param guid the sender's. It travels only with a timeout, whose receiver may not have given its ID yet
 */
public record Rej(int senderId, int receiverId, Subject subject, int reason, long guid, PrivateData privateData)
        implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 148;

    static Rej read(MadBody body) {
        Subject subject = Subject.of(body.bits(8, 0, 2));
        int reason = body.bits(10, 0, 16);
        long guid = reason == RejectReason.TIMEOUT ? body.u64(12) : 0;
        return new Rej(body.senderId(), body.receiverId(), subject, reason, guid, body.privateData(84));
    }

    @Override
    public void write(MadBody body) {
        body.ids(senderId, receiverId)
                .bits(8, 0, 2, subject.code())
                .bits(10, 0, 16, reason)
                .privateData(84, privateData);
        if (reason == RejectReason.TIMEOUT) {
            body.bits(9, 0, 7, Long.BYTES).u64(12, guid);
        }
    }

    @Override
    public String toString() {
        return "REJ: " + RejectReason.describe(reason);
    }
}
