package org.jroce.core.observe;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** One value for each {@link Counter}. It belongs to the engine's thread. */
@SuppressWarnings("EnumOrdinal") // An array index that is never stored.
public final class Counters {
    private final long[] values = new long[Counter.values().length];

    public void add(Counter counter, long amount) {
        values[counter.ordinal()] += amount;
    }

    public long get(Counter counter) {
        return values[counter.ordinal()];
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
