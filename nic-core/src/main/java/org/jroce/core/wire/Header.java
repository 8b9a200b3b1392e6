package org.jroce.core.wire;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;

/** A flyweight over one header inside a frame. Every field is big-endian. */
abstract class Header {
    private static final UnsafeBuffer NO_FRAME = new UnsafeBuffer();

    private UnsafeBuffer buffer = NO_FRAME;
    private int offset;

    @SuppressWarnings("ReferenceEquality") // The buffer seldom changes, and storing a reference costs more than a test.
    final void wrap(UnsafeBuffer buffer, int offset) {
        if (this.buffer != buffer) {
            this.buffer = buffer;
        }
        this.offset = offset;
    }

    final void wrapWithin(Header part, int field) {
        part.wrap(buffer, offset + field);
    }

    /** For a {@code toString}, which a debugger also calls on a flyweight that lies on no frame, or past its end. */
    final String describe(int length, Supplier<String> fields) {
        return offset + length <= buffer.capacity()
                ? fields.get()
                : "no " + getClass().getSimpleName();
    }

    final int get8(int field) {
        return buffer.getByte(offset + field) & 0xFF;
    }

    final void put8(int field, int value) {
        buffer.putByte(offset + field, (byte) value);
    }

    final int get16(int field) {
        return buffer.getShort(offset + field, BIG_ENDIAN) & 0xFFFF;
    }

    final void put16(int field, int value) {
        buffer.putShort(offset + field, (short) value, BIG_ENDIAN);
    }

    /** RoCE's 24-bit fields all fill the last three bytes of a 32-bit word. */
    final int get24(int field) {
        return get32(field - 1) & 0xFF_FFFF;
    }

    final void put24(int field, int value) {
        put8(field, value >>> 16);
        put16(field + 1, value);
    }

    final int get32(int field) {
        return buffer.getInt(offset + field, BIG_ENDIAN);
    }

    final void put32(int field, int value) {
        buffer.putInt(offset + field, value, BIG_ENDIAN);
    }

    final long get64(int field) {
        return buffer.getLong(offset + field, BIG_ENDIAN);
    }

    final void put64(int field, long value) {
        buffer.putLong(offset + field, value, BIG_ENDIAN);
    }

    final void getBytes(int field, byte[] into, int length) {
        buffer.getBytes(offset + field, into, 0, length);
    }

    final void putBytes(int field, byte[] from, int length) {
        buffer.putBytes(offset + field, from, 0, length);
    }

    final boolean getFlag(int field, int mask) {
        return (get8(field) & mask) != 0;
    }

    final void putFlag(int field, int mask, boolean set) {
        put8(field, set ? get8(field) | mask : get8(field) & ~mask);
    }
}
