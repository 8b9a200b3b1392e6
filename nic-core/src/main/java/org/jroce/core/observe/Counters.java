package org.jroce.core.observe;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One value for each {@link Counter}. It belongs to the engine's thread. */
@SuppressWarnings("EnumOrdinal") // An array index that is never stored.
public final class Counters {
    private static final int COUNT = Counter.values().length;

    private final long[] values = new long[COUNT];

    public void add(Counter counter, long amount) {
        values[counter.ordinal()] += amount;
    }

    public long get(Counter counter) {
        return values[counter.ordinal()];
    }

    public void addAll(Counters other) {
        for (int i = 0; i < values.length; i++) {
            values[i] += other.values[i];
        }
    }

    public void copyFrom(Counters other) {
        System.arraycopy(other.values, 0, values, 0, values.length);
    }

    public void clear() {
        Arrays.fill(values, 0);
    }

    /** What has been counted since an earlier copy was made. */
    public Counters since(Counters earlier) {
        Counters difference = new Counters();
        Arrays.setAll(difference.values, i -> values[i] - earlier.values[i]);
        return difference;
    }

    /** Such as "3 rx_bad_pkey, 1 rx_ring_overflow", or "nothing". */
    public String describeDrops() {
        String drops = Stream.of(Counter.values())
                .filter(counter -> counter.isDrop() && get(counter) > 0)
                .map(counter -> get(counter) + " " + counter.label())
                .collect(Collectors.joining(", "));
        return drops.isEmpty() ? "nothing" : drops;
    }

    /** A copy by name, in the order of declaration. */
    public Map<String, Long> snapshot() {
        Map<String, Long> snapshot = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            snapshot.put(counter.label(), get(counter));
        }
        return Collections.unmodifiableMap(snapshot);
    }

    @Override
    public String toString() {
        return snapshot().entrySet().stream()
                .filter(counter -> counter.getValue() != 0)
                .map(Object::toString)
                .collect(Collectors.joining(", "));
    }
}
