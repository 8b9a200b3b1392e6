package org.jroce.core.cm;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A management datagram of the communication management class: a 24-byte header and one message. It always fills 256
 * bytes, and travels as a UD SEND from QP 1 to QP 1.
 *
 * @param transactionId chosen for a REQ or DREQ, and repeated by all that follows from it
 */
public record Mad(long transactionId, CmMessage message) {
    public static final int LENGTH = 256;
    public static final int QPN = 1;
    public static final int QKEY = 0x8001_0000;

    /** Base version 1, class 7, class version 2, and the method Send, which replies use too. */
    private static final int CM_SEND = 0x01_07_02_03;

    private static final int TRANSACTION_ID = 8;
    private static final int ATTRIBUTE_ID = 16;
    private static final int HEADER_LENGTH = 24;

    /** Null if it is of another length or class, or a message that we do not know, such as one for path migration. */
    public static @Nullable Mad parse(byte[] bytes) {
        ByteBuffer header = ByteBuffer.wrap(bytes);
        if (bytes.length != LENGTH || header.getInt(0) != CM_SEND) {
            return null;
        }
        Body body = new Body(header.slice(HEADER_LENGTH, LENGTH - HEADER_LENGTH));
        CmMessage message = switch (header.getShort(ATTRIBUTE_ID)) {
            case Req.ATTRIBUTE -> Req.read(body);
            case Mra.ATTRIBUTE -> Mra.read(body);
            case Rej.ATTRIBUTE -> Rej.read(body);
            case Rep.ATTRIBUTE -> Rep.read(body);
            case Rtu.ATTRIBUTE -> new Rtu(body.senderId(), body.receiverId());
            case Dreq.ATTRIBUTE -> Dreq.read(body);
            case Drep.ATTRIBUTE -> new Drep(body.senderId(), body.receiverId());
            case SidrReq.ATTRIBUTE -> SidrReq.read(body);
            case SidrRep.ATTRIBUTE -> SidrRep.read(body);
            default -> null;
        };
        return message == null ? null : new Mad(header.getLong(TRANSACTION_ID), message);
    }

    public byte[] toBytes() {
        ByteBuffer bytes = ByteBuffer.allocate(LENGTH)
                .putInt(0, CM_SEND)
                .putLong(TRANSACTION_ID, transactionId)
                .putShort(ATTRIBUTE_ID, (short) message.attribute());
        message.write(new Body(bytes.slice(HEADER_LENGTH, LENGTH - HEADER_LENGTH)));
        return bytes.array();
    }
}
