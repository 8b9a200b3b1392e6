package org.jroce.core.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The priority that a NIC or a switch port gives to each DSCP. */
public record DscpMap(List<Integer> priorities) {
    public static final int DSCPS = 64;

    /** Eight DSCPs to each priority, as a ConnectX has it until it is told otherwise. */
    public static final DscpMap DEFAULT = new DscpMap(IntStream.range(0, DSCPS)
            .map(dscp -> dscp / TrafficClass.PRIORITIES)
            .boxed()
            .toList());

    public DscpMap {
        priorities = List.copyOf(priorities);
    }

    /** The same map, but for these DSCPs. */
    public DscpMap with(Map<Integer, Integer> prioritiesByDscp) {
        List<Integer> changed = new ArrayList<>(priorities);
        prioritiesByDscp.forEach(changed::set);
        return new DscpMap(changed);
    }

    public int priorityOf(int dscp) {
        return priorities.get(dscp);
    }
}
