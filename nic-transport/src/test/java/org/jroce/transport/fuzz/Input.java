package org.jroce.transport.fuzz;

/** The fuzzer's bytes, read from the front. Zeros follow the end, so that every input means something. */
final class Input {
    private final byte[] bytes;
    private int position;

    Input(byte[] bytes) {
        this.bytes = bytes;
    }

    boolean hasMore() {
        return position < bytes.length;
    }

    int u8() {
        return hasMore() ? bytes[position++] & 0xFF : 0;
    }

    int s8() {
        return (byte) u8();
    }

    int u16() {
        return u8() << 8 | u8();
    }

    int s16() {
        return (short) u16();
    }

    <T> T oneOf(T[] choices) {
        return choices[u8() % choices.length];
    }

    /** Fewer if the input ends first. */
    byte[] take(int length) {
        byte[] taken = new byte[Math.min(length, bytes.length - position)];
        System.arraycopy(bytes, position, taken, 0, taken.length);
        position += taken.length;
        return taken;
    }
}
