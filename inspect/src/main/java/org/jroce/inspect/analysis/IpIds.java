package org.jroce.inspect.analysis;

import org.jspecify.annotations.Nullable;

/** The IPv4 IDs that a sender used between two of its packets. */
record IpIds(int after, int count) {
    private static final int MASK = 0xFFFF;
    private static final int JUST = 64;

    /** The sender's other QPs use IDs too. A jump far beyond this means that its IDs do not count up. */
    private static final int MAX_OTHERS = 4096;

    /** Null if they do not count up over the packets that are missing. */
    static @Nullable IpIds between(int earlier, int later, long missingPackets) {
        int count = (later - earlier - 1) & MASK;
        return count > 0 && count <= Math.min(MASK / 2, missingPackets + MAX_OTHERS) ? new IpIds(earlier, count) : null;
    }

    static boolean isJustBefore(int ipId, int later) {
        return new IpIds(later - JUST - 1, JUST).contain(ipId);
    }

    boolean contain(int ipId) {
        return ((ipId - after - 1) & MASK) < count;
    }
}
