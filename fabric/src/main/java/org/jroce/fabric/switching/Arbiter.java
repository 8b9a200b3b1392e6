package org.jroce.fabric.switching;

import java.util.List;
import org.jroce.core.wire.TrafficClass;

/**
 * Chooses the queue that a port serves next. Strict queues come first, in order of priority. The others share the rest
 * by weight (ETS): sending a frame adds its length divided by the weight to the queue's position, and the queue with
 * the lowest position is served.
 */
final class Arbiter {
    private final int[] weights;
    private final double[] positions = new double[TrafficClass.PRIORITIES];
    private int strictPriorities;
    private double frontPosition;

    Arbiter(List<QueueSettings> queues) {
        this.weights = queues.stream().mapToInt(QueueSettings::weight).toArray();
        for (int priority = 0; priority < weights.length; priority++) {
            strictPriorities |= weights[priority] == QueueSettings.STRICT ? 1 << priority : 0;
        }
    }

    /** @param ready a bit for each priority that has a frame and is not paused */
    int choose(int ready) {
        if ((ready & strictPriorities) != 0) {
            return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(ready & strictPriorities);
        }
        int chosen = Integer.numberOfTrailingZeros(ready);
        for (int rest = ready & ready - 1; rest != 0; rest &= rest - 1) {
            int priority = Integer.numberOfTrailingZeros(rest);
            chosen = positions[priority] <= positions[chosen] ? priority : chosen;
        }
        return chosen;
    }

    void onSent(int priority, int bytes) {
        if (weights[priority] != QueueSettings.STRICT) {
            frontPosition = Math.max(frontPosition, positions[priority]); // An idle queue earns no credit.
            positions[priority] = frontPosition + (double) bytes / weights[priority];
        }
    }
}
