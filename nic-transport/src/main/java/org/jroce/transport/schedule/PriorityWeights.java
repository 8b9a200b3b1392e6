package org.jroce.transport.schedule;

import java.util.Map;
import org.jroce.core.wire.TrafficClass;

/**
 * Shares the port among priorities by weight, as enhanced transmission selection (ETS) does. Each priority's bytes are
 * divided by its weight, and the one that has had least goes next.
 */
public final class PriorityWeights {
    public static final int MAX_WEIGHT = 1000;

    private final int[] weights = new int[TrafficClass.PRIORITIES];
    private final double[] service = new double[TrafficClass.PRIORITIES];
    private double latestService;

    /** A bit for each priority that has a weight. */
    final int priorities;

    /** @param byPriority empty to keep all priorities strict. Otherwise, one that is not named has the weight 1 */
    PriorityWeights(Map<Integer, Integer> byPriority) {
        int bits = 0;
        for (int priority = 0; priority < weights.length && !byPriority.isEmpty(); priority++) {
            weights[priority] =
                    byPriority.getOrDefault(priority, priority < TrafficClass.FIRST_STRICT_PRIORITY ? 1 : 0);
            bits |= weights[priority] > 0 ? 1 << priority : 0;
        }
        this.priorities = bits;
    }

    boolean hasWeight(int rank) {
        return (priorities & 1 << rank) != 0;
    }

    /** @param ready a bit for each priority that has a packet */
    int next(int ready) {
        int chosen = Integer.numberOfTrailingZeros(ready);
        for (int others = ready & (ready - 1); others != 0; others &= others - 1) {
            int priority = Integer.numberOfTrailingZeros(others);
            chosen = service[priority] <= service[chosen] ? priority : chosen;
        }
        return chosen;
    }

    /** A priority that has been idle starts level with the others, so that it cannot make up for that time. */
    void onSent(int priority, int bytes) {
        latestService = Math.max(latestService, service[priority]);
        service[priority] = latestService + (double) bytes / weights[priority];
    }
}
