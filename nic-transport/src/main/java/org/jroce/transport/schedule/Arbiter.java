package org.jroce.transport.schedule;

/**
 * Chooses the queue that a port serves next, in a NIC or a switch. Strict queues come first, the highest before the
 * others. The rest share what is left by weight, as in enhanced transmission selection (ETS): sending a frame adds its
 * length divided by the weight to the queue's position, and the queue with the lowest position is served.
 */
public final class Arbiter {
    public static final int STRICT = 0;

    private final int[] weights;
    private final double[] positions;
    private int strictQueues;
    private double frontPosition;

    /** @param weights a weight or {@link #STRICT} for each queue, of which there are at most 32 */
    public Arbiter(int[] weights) {
        this.weights = weights.clone();
        this.positions = new double[weights.length];
        for (int queue = 0; queue < weights.length; queue++) {
            strictQueues |= weights[queue] == STRICT ? 1 << queue : 0;
        }
    }

    /** @param ready a bit for each queue that has a frame and is not paused */
    public int choose(int ready) {
        if ((ready & strictQueues) != 0) {
            return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(ready & strictQueues);
        }
        int chosen = Integer.numberOfTrailingZeros(ready);
        for (int rest = ready & (ready - 1); rest != 0; rest &= rest - 1) {
            int queue = Integer.numberOfTrailingZeros(rest);
            chosen = positions[queue] <= positions[chosen] ? queue : chosen;
        }
        return chosen;
    }

    public void onSent(int queue, int bytes) {
        if (weights[queue] != STRICT) {
            frontPosition = Math.max(frontPosition, positions[queue]); // An idle queue earns no credit.
            positions[queue] = frontPosition + (double) bytes / weights[queue];
        }
    }
}
