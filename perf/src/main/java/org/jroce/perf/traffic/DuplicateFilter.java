package org.jroce.perf.traffic;

import java.util.BitSet;

/** Remembers which of one QP's recent message numbers have arrived. An older number is treated as new. */
final class DuplicateFilter {
    private final int span;
    private final BitSet seen;
    private long highest = -1;

    DuplicateFilter(int span) {
        this.span = span;
        this.seen = new BitSet(span);
    }

    void clear() {
        seen.clear();
        highest = -1;
    }

    /** Returns false if the number has come before. */
    boolean add(long number) {
        if (number <= highest - span) {
            return true;
        }
        for (long skipped = Math.max(highest + 1, number - span + 1); skipped <= number; skipped++) {
            seen.clear((int) (skipped % span));
        }
        highest = Math.max(highest, number);
        boolean isNew = !seen.get((int) (number % span));
        seen.set((int) (number % span));
        return isNew;
    }
}
