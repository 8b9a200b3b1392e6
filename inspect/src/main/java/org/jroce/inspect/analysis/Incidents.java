package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The first incidents of a capture. The rest are only counted. */
final class Incidents {
    static final int MAX_KEPT = 1000;

    private final List<Incident> kept = new ArrayList<>();
    private long total;

    void add(Incident incident) {
        total++;
        if (kept.size() < MAX_KEPT) {
            kept.add(incident);
        }
    }

    /** @param count how many they are, with those that were not kept */
    void withdraw(Predicate<Incident> which, long count) {
        kept.removeIf(which);
        total -= count;
    }

    long total() {
        return total;
    }

    Stream<Finding> findings() {
        return kept.stream().map(Incident::toFinding);
    }
}
