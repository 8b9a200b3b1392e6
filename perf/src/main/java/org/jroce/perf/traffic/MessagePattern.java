package org.jroce.perf.traffic;

import java.nio.ByteBuffer;

/** The bytes of a verified message. They depend on the QP, the message and the place in it, so any mix-up shows. */
final class MessagePattern {
    static final int INTACT = -1;

    /** The step is odd, so no two words of a message are equal. None of its bytes is zero, so every byte varies. */
    private static final long STEP = 0x9E37_79B9_7F4A_7C15L;

    private MessagePattern() {}

    static void fill(ByteBuffer buffer, int offset, int length, int queuePair, long message) {
        long word = seed(queuePair, message);
        int i = 0;
        for (; i <= length - Long.BYTES; i += Long.BYTES) {
            buffer.putLong(offset + i, word);
            word += STEP;
        }
        for (; i < length; i++) {
            buffer.put(offset + i, byteOf(word, i));
        }
    }

    /** The index of the first wrong byte, or {@link #INTACT}. */
    static int firstWrongByte(ByteBuffer buffer, int offset, int length, int queuePair, long message) {
        long word = seed(queuePair, message);
        int i = 0;
        while (i <= length - Long.BYTES && buffer.getLong(offset + i) == word) {
            i += Long.BYTES;
            word += STEP;
        }
        for (; i < length; i++) {
            if (buffer.get(offset + i) != byteOf(word, i)) {
                return i;
            }
        }
        return INTACT;
    }

    static byte expectedByte(int index, int queuePair, long message) {
        return byteOf(seed(queuePair, message) + index / Long.BYTES * STEP, index);
    }

    private static byte byteOf(long word, int index) {
        return (byte) (word >>> (56 - 8 * (index % Long.BYTES)));
    }

    private static long seed(int queuePair, long message) {
        long mixed = (message + 1 + ((long) queuePair << 48)) * STEP;
        return (mixed ^ (mixed >>> 29)) * 0xBF58_476D_1CE4_E5B9L;
    }
}
