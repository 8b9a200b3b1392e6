package org.jroce.learn.room;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How the rates, alphas and queues of a run changed, in the steps that are not shown too. */
public final class History {
    private final Map<Measure, Map<String, List<Change>>> lines = new EnumMap<>(Measure.class);

    /** What is followed. The rate and alpha are those of A's QPs. */
    public enum Measure {
        QUEUE_BYTES,
        RATE_BPS,
        ALPHA
    }

    /** The value holds until the next change. */
    public record Change(long timeNs, double value) {}

    void add(Measure measure, String name, long timeNs, double value) {
        List<Change> changes =
                lines.computeIfAbsent(measure, key -> new TreeMap<>()).computeIfAbsent(name, key -> new ArrayList<>());
        if (changes.isEmpty() || changes.get(changes.size() - 1).value != value) {
            changes.add(new Change(timeNs, value));
        }
    }

    /** By the name of the QP or the queue. */
    public Map<String, List<Change>> of(Measure measure) {
        return lines.getOrDefault(measure, Map.of());
    }
}
