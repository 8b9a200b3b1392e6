package org.jroce.fabric.switching;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Vlan;
import org.jspecify.annotations.Nullable;

/**
 * One port of a switch.
 *
 * @param trustsVlan whether an arriving frame's priority is its tag's, and 0 without one, instead of its DSCP's
 * @param hasWeights whether the scenario gives any of its queues a weight
 * @param clearsMarks whether CE is turned back into ECT on the way out, as a misconfigured hop does
 */
public record PortSettings(
        List<QueueSettings> queues,
        boolean trustsVlan,
        List<Integer> priorityOfDscp,
        boolean hasWeights,
        boolean clearsMarks,
        @Nullable WatchdogTimes watchdog) {
    /** How long a queue must be stuck to be shut, and how long no pause must come for it to be opened again. */
    public record WatchdogTimes(long detectionNs, long restorationNs) {}

    /** Returns a mask with a bit for each lossless priority. */
    public int losslessPriorities() {
        return IntStream.range(0, queues.size())
                .filter(priority -> queues.get(priority).pfc() != null)
                .map(priority -> 1 << priority)
                .sum();
    }

    public DscpMap dscpMap() {
        return new DscpMap(priorityOfDscp);
    }

    /** The weights that a NIC takes from this port, by priority. Empty, for strict priorities, if it was given none. */
    public Map<Integer, Integer> weightsForNic() {
        Map<Integer, Integer> weights = new TreeMap<>();
        for (int priority = 0; hasWeights && priority < queues.size(); priority++) {
            weights.put(priority, queues.get(priority).weight());
        }
        return weights;
    }

    /** The priority of an arriving frame. */
    public int priorityOf(int dscp, @Nullable Vlan vlan) {
        if (!trustsVlan) {
            return priorityOfDscp.get(dscp);
        }
        return vlan == null ? 0 : vlan.priority();
    }

    public long headroomBytes() {
        return queues.stream()
                .map(QueueSettings::pfc)
                .mapToLong(pfc -> pfc == null ? 0 : pfc.headroomBytes())
                .sum();
    }
}
