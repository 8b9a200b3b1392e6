package org.jroce.core.cm;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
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

    private static final List<MessageType> MESSAGE_TYPES = List.of(
            new MessageType(0x10, Req.class, Req::read),
            new MessageType(0x11, Mra.class, Mra::read),
            new MessageType(0x12, Rej.class, Rej::read),
            new MessageType(0x13, Rep.class, Rep::read),
            new MessageType(0x14, Rtu.class, body -> new Rtu(body.senderId(), body.receiverId())),
            new MessageType(0x15, Dreq.class, Dreq::read),
            new MessageType(0x16, Drep.class, body -> new Drep(body.senderId(), body.receiverId())),
            new MessageType(0x17, SidrReq.class, SidrReq::read),
            new MessageType(0x18, SidrRep.class, SidrRep::read));

    /** @param attributeId the number in the MAD's header that says which message follows */
    private record MessageType(int attributeId, Class<?> type, Function<MadBody, CmMessage> reader) {}

    /** Null if it is of another length or class, or a message that we do not know, such as one for path migration. */
    public static @Nullable Mad parse(byte[] bytes) {
        ByteBuffer header = ByteBuffer.wrap(bytes);
        if (bytes.length != LENGTH || header.getInt(0) != CM_SEND) {
            return null;
        }
        MadBody body = new MadBody(header.slice(HEADER_LENGTH, LENGTH - HEADER_LENGTH));
        return MESSAGE_TYPES.stream()
                .filter(each -> each.attributeId == header.getShort(ATTRIBUTE_ID))
                .findFirst()
                .map(found -> new Mad(header.getLong(TRANSACTION_ID), found.reader.apply(body)))
                .orElse(null);
    }

    public byte[] toBytes() {
        MessageType type = MESSAGE_TYPES.stream()
                .filter(each -> each.type.isInstance(message))
                .findFirst()
                .orElseThrow();
        ByteBuffer bytes = ByteBuffer.allocate(LENGTH)
                .putInt(0, CM_SEND)
                .putLong(TRANSACTION_ID, transactionId)
                .putShort(ATTRIBUTE_ID, (short) type.attributeId);
        message.write(new MadBody(bytes.slice(HEADER_LENGTH, LENGTH - HEADER_LENGTH)));
        return bytes.array();
    }
}
