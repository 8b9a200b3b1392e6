package org.jroce.core.cm;

import java.nio.ByteBuffer;
import org.jroce.core.address.Gid;

/** The 232 bytes of a MAD that follow its header. Few of their fields start or end on a byte. */
public final class MadBody {
    private final ByteBuffer bytes;

    MadBody(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    int senderId() {
        return bytes.getInt(0);
    }

    int receiverId() {
        return bytes.getInt(4);
    }

    MadBody ids(int senderId, int receiverId) {
        bytes.putInt(0, senderId).putInt(4, receiverId);
        return this;
    }

    /** A field of up to 32 bits, which starts this many bits from the top of the byte at the offset. */
    int bits(int offset, int firstBit, int width) {
        return (int) (bytes.getLong(offset) << firstBit >>> (Long.SIZE - width));
    }

    MadBody bits(int offset, int firstBit, int width, int value) {
        bytes.putLong(offset, bytes.getLong(offset) | (long) value << (Long.SIZE - width) >>> firstBit);
        return this;
    }

    long u64(int offset) {
        return bytes.getLong(offset);
    }

    MadBody u64(int offset, long value) {
        bytes.putLong(offset, value);
        return this;
    }

    Gid gid(int offset) {
        return new Gid(u64(offset), u64(offset + Long.BYTES));
    }

    MadBody gid(int offset, Gid gid) {
        return u64(offset, gid.high()).u64(offset + Long.BYTES, gid.low());
    }

    /** Private data runs to the end of the body, and no field says how much of it was meant. */
    PrivateData privateData(int offset) {
        byte[] rest = new byte[bytes.limit() - offset];
        bytes.get(offset, rest);
        return PrivateData.of(rest);
    }

    MadBody privateData(int offset, PrivateData data) {
        bytes.put(offset, data.toBytes());
        return this;
    }
}
