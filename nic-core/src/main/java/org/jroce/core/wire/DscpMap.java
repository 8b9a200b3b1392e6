package org.jroce.core.wire;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The priority that a NIC or a switch port gives to each DSCP. Immutable. */
public final class DscpMap {
    public static final int DSCPS = 64;

    private static final int DSCPS_PER_PRIORITY = DSCPS / TrafficClass.PRIORITIES;

    /** Eight DSCPs to each priority, as a ConnectX has it until it is told otherwise. */
    public static final DscpMap DEFAULT = new DscpMap(
            IntStream.range(0, DSCPS).map(dscp -> dscp / DSCPS_PER_PRIORITY).toArray());

    private static final int ROCE_PRIORITY = 3;

    /** What RoCE networks usually give priority 3. */
    private static final int ROCE_DSCP = 26;

    private final int[] priorities;

    /** @param priorities of each DSCP, in order */
    public DscpMap(List<Integer> priorities) {
        this(priorities.stream().mapToInt(Integer::intValue).toArray());
    }

    private DscpMap(int[] priorities) {
        this.priorities = priorities;
    }

    /** The DSCP by which networks usually ask for this priority. */
    public static int usualDscpOf(int priority) {
        return priority == ROCE_PRIORITY ? ROCE_DSCP : DSCPS_PER_PRIORITY * priority;
    }

    /** The same map, but for these DSCPs. */
    public DscpMap with(Map<Integer, Integer> prioritiesByDscp) {
        int[] changed = priorities.clone();
        prioritiesByDscp.forEach((dscp, priority) -> changed[dscp] = priority);
        return new DscpMap(changed);
    }

    public int priorityOf(int dscp) {
        return priorities[dscp];
    }

    /** The DSCPs that have this priority: the usual one first if it does, and then the others from the lowest. */
    public IntStream dscpsOf(int priority) {
        return IntStream.concat(IntStream.of(usualDscpOf(priority)), IntStream.range(0, DSCPS))
                .filter(dscp -> priorities[dscp] == priority)
                .distinct();
    }

    /** The first of {@link #dscpsOf}. */
    public OptionalInt dscpOf(int priority) {
        return dscpsOf(priority).findFirst();
    }

    /** Of each DSCP, in order. */
    public List<Integer> priorities() {
        return Arrays.stream(priorities).boxed().toList();
    }

    /** The priorities of the DSCPs in which it differs from {@link #DEFAULT}. */
    public SortedMap<Integer, Integer> exceptions() {
        SortedMap<Integer, Integer> exceptions = new TreeMap<>();
        IntStream.range(0, DSCPS)
                .filter(dscp -> priorities[dscp] != DEFAULT.priorities[dscp])
                .forEach(dscp -> exceptions.put(dscp, priorities[dscp]));
        return exceptions;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DscpMap map && Arrays.equals(priorities, map.priorities);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(priorities);
    }

    @Override
    public String toString() {
        return exceptions().toString();
    }
}
