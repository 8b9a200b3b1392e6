package org.jroce.lab.inspect;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The first incidents of a capture. The rest are only counted. */
final class Incidents {
    static final int MAX_KEPT = 1000;

    private final List<Incident> kept = new ArrayList<>();
    private long total;

    void add(Incident incident) {
        if (total++ < MAX_KEPT) {
            kept.add(incident);
        }
    }

    long total() {
        return total;
    }

    Stream<Finding> findings() {
        return kept.stream().map(Incident::toFinding);
    }
}
