package org.jroce.perf.traffic;

/**
 * Where messages lie in memory, the same at both ends. Each QP has a row of slots. A plain run needs one slot a row. A
 * verified run needs one for each message in flight and one more, so that none is overwritten before it is checked.
 *
 * @param depth the most messages in flight on one QP
 */
public record Layout(int queuePairs, int messageBytes, int depth, int slotBytes, boolean verify) {
    private static final long VERIFY_BUDGET_BYTES = 32 << 20;
    private static final long MAX_BYTES = 8L << 30;

    /** A verified row must fit in the 1 GiB that a view of a region can span. */
    private static final int MAX_VERIFIED_MESSAGE_BYTES = 1 << 29;

    public Layout {
        if (verify && messageBytes > MAX_VERIFIED_MESSAGE_BYTES) {
            throw new IllegalArgumentException("--verify takes messages of at most 512 MiB");
        }
        if ((long) queuePairs * slotBytes * (verify ? depth + 1 : 1) > MAX_BYTES) {
            throw new IllegalArgumentException(queuePairs + " QPs with messages of " + messageBytes
                    + " bytes need more than the limit of 8 GiB of buffers");
        }
    }

    public static Layout plain(int queuePairs, int messageBytes, int depth, int leastSlotBytes) {
        return new Layout(queuePairs, messageBytes, depth, Math.max(messageBytes, leastSlotBytes), false);
    }

    /** Lowers the depth where the slots would take too much memory. */
    public static Layout verified(int queuePairs, int messageBytes, int depth) {
        long affordable = Math.max(1, VERIFY_BUDGET_BYTES / queuePairs / messageBytes);
        return new Layout(queuePairs, messageBytes, (int) Math.min(depth, affordable), messageBytes, true);
    }

    public int rowBytes() {
        return slots() * slotBytes;
    }

    /** Where in its row a QP's message goes, counting messages from 0. */
    int offsetOf(long message) {
        return verify ? (int) (message % slots()) * slotBytes : 0;
    }

    private int slots() {
        return verify ? depth + 1 : 1;
    }
}
