package org.jroce.transport.memory;

import java.util.stream.IntStream;

/** A key is a 24-bit index, which the device chooses, and an 8-bit tag, which the binder of a window may change. */
public final class Keys {
    private static final int TAG_BITS = 8;
    private static final int TAG_MASK = 0xFF;

    private Keys() {}

    static int indexOf(int key) {
        return key >>> TAG_BITS;
    }

    /** All the keys that a window with this one may come to have. */
    static IntStream withEachTag(int key) {
        return IntStream.rangeClosed(0, TAG_MASK).map(tag -> (key & ~TAG_MASK) | tag);
    }

    /** The same index with the next tag, as {@code ibv_inc_rkey} gives it. */
    public static int next(int key) {
        return (key & ~TAG_MASK) | ((key + 1) & TAG_MASK);
    }
}
