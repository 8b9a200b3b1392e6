package org.jroce.core.wire;

import java.util.Locale;

/** The atomic extended transport header: the 64-bit word to work on, and the operands. */
public final class AtomicEth extends Header {
    public static final int LENGTH = 28;

    /** The size of the word, and its alignment. */
    public static final int WORD_BYTES = 8;

    private static final int VIRTUAL_ADDRESS = 0;
    private static final int RKEY = 8;
    private static final int SWAP_OR_ADD = 12;
    private static final int COMPARE = 20;

    public long virtualAddress() {
        return get64(VIRTUAL_ADDRESS);
    }

    public int rkey() {
        return get32(RKEY);
    }

    public long swapOrAdd() {
        return get64(SWAP_OR_ADD);
    }

    public long compare() {
        return get64(COMPARE);
    }

    public void write(long virtualAddress, int rkey, long swapOrAdd, long compare) {
        put64(VIRTUAL_ADDRESS, virtualAddress);
        put32(RKEY, rkey);
        put64(SWAP_OR_ADD, swapOrAdd);
        put64(COMPARE, compare);
    }

    @Override
    public String toString() {
        return describe(
                LENGTH,
                () -> String.format(
                        Locale.ROOT,
                        "AtomicETH address 0x%x R_Key 0x%08x swap or add %d compare %d",
                        virtualAddress(),
                        rkey(),
                        swapOrAdd(),
                        compare()));
    }
}
