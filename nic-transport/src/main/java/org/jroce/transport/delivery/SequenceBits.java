package org.jroce.transport.delivery;

/** A bit for each sequence number, in a ring. It takes no memory until one is set. */
final class SequenceBits {
    static final int SIZE = 8192;

    private static final long[] NONE = {};

    private long[] words = NONE;

    /** The 64 bits among which this one is. */
    long word(int sequence) {
        return words.length == 0 ? 0 : words[indexOf(sequence)];
    }

    boolean get(int sequence) {
        return (word(sequence) >>> sequence & 1) != 0;
    }

    void set(int sequence) {
        if (words.length == 0) {
            words = new long[SIZE / Long.SIZE];
        }
        words[indexOf(sequence)] |= 1L << sequence;
    }

    void clear(int sequence) {
        if (words.length > 0) {
            words[indexOf(sequence)] &= ~(1L << sequence);
        }
    }

    private static int indexOf(int sequence) {
        return (sequence & (SIZE - 1)) / Long.SIZE;
    }
}
