package org.jroce.linux.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.agrona.BitUtil;

/** A routing netlink message, or the inside of a nested attribute: a fixed structure and then attributes. */
final class NetlinkMessage {
    private static final int ATTRIBUTE_HEADER_LENGTH = 4;
    private static final int TYPE_MASK = 0x3FFF;

    private final ByteBuffer bytes;
    private final int fixedLength;

    /** An empty message, to fill in and send. */
    NetlinkMessage(int fixedLength) {
        this(ByteBuffer.allocate(512).limit(fixedLength), fixedLength);
    }

    NetlinkMessage(ByteBuffer bytes, int fixedLength) {
        this.bytes = bytes.order(ByteOrder.nativeOrder());
        this.fixedLength = fixedLength;
    }

    int u8(int offset) {
        return bytes.get(offset) & 0xFF;
    }

    int u16(int offset) {
        return bytes.getShort(offset) & 0xFFFF;
    }

    int u32(int offset) {
        return bytes.getInt(offset);
    }

    NetlinkMessage u8(int offset, int value) {
        bytes.put(offset, (byte) value);
        return this;
    }

    NetlinkMessage u16(int offset, int value) {
        bytes.putShort(offset, (short) value);
        return this;
    }

    NetlinkMessage u32(int offset, int value) {
        bytes.putInt(offset, value);
        return this;
    }

    NetlinkMessage with(int type, byte[] value) {
        int start = bytes.limit();
        int length = ATTRIBUTE_HEADER_LENGTH + value.length;
        bytes.limit(start + BitUtil.align(length, 4));
        bytes.putShort(start, (short) length).putShort(start + 2, (short) type);
        bytes.put(start + ATTRIBUTE_HEADER_LENGTH, value);
        return this;
    }

    NetlinkMessage with(int type, int value) {
        return with(type, new NetlinkMessage(Integer.BYTES).u32(0, value));
    }

    NetlinkMessage with(int type, String value) {
        return with(type, (value + "\0").getBytes(UTF_8));
    }

    NetlinkMessage with(int type, NetlinkMessage nested) {
        return with(type, nested.toBytes());
    }

    Optional<NetlinkMessage> attribute(int type) {
        int offset = fixedLength;
        while (offset + ATTRIBUTE_HEADER_LENGTH <= bytes.limit() && u16(offset) >= ATTRIBUTE_HEADER_LENGTH) {
            if ((u16(offset + 2) & TYPE_MASK) == type) {
                int length = u16(offset) - ATTRIBUTE_HEADER_LENGTH;
                return Optional.of(new NetlinkMessage(bytes.slice(offset + ATTRIBUTE_HEADER_LENGTH, length), 0));
            }
            offset += BitUtil.align(u16(offset), 4);
        }
        return Optional.empty();
    }

    byte[] toBytes() {
        byte[] copy = new byte[bytes.limit()];
        bytes.get(0, copy);
        return copy;
    }

    String toText() {
        return new String(toBytes(), 0, bytes.limit() - 1, UTF_8);
    }

    int fixedLength() {
        return fixedLength;
    }
}
