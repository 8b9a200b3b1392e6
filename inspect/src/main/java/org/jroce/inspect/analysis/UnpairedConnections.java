package org.jroce.inspect.analysis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Connections of two hosts of which only the requests have been seen, or only the responses. They are sorted by their
 * first and last PSNs, so that a search costs the same however many there are.
 */
final class UnpairedConnections {
    /** A packet that is further than this from a connection's PSNs belongs to another connection. */
    private static final long NEAR = 1 << 14;

    /** How many are looked at on each side of a PSN. More than one, since the PSNs of several may overlap. */
    private static final int NEIGHBOURS = 16;

    /** The connections, each with the last PSN under which it is sorted. */
    private final Map<ObservedConnection, Integer> lastPsns = new LinkedHashMap<>();

    private final NavigableMap<Integer, Set<ObservedConnection>> byPsn = new TreeMap<>();

    /** Those that have had packets since the last search, which sorts them again. */
    private Set<ObservedConnection> moved = new LinkedHashSet<>();

    private long visits;

    void add(ObservedConnection connection) {
        lastPsns.put(connection, connection.firstPsn);
        sortIn(connection, connection.firstPsn);
    }

    void remove(ObservedConnection connection) {
        sortOut(connection, requireNonNull(lastPsns.remove(connection)));
        sortOut(connection, connection.firstPsn);
        moved.remove(connection);
    }

    void onPacket(ObservedConnection connection) {
        moved.add(connection);
    }

    /** In the order of their first packets. */
    Set<ObservedConnection> all() {
        return lastPsns.keySet();
    }

    /** How often a search has handled a connection, which is the measure of its work. */
    long visits() {
        return visits;
    }

    /** The RC connection whose PSNs are nearest, or the earliest of several. One of the same tunnel comes first. */
    @Nullable
    ObservedConnection nearest(int psn, long tunnelId) {
        sortMoved();
        List<ObservedConnection> candidates = new ArrayList<>();
        addFollowing(byPsn, psn, candidates);
        addFollowing(byPsn.descendingMap(), psn, candidates);
        visits += candidates.size();
        return candidates.stream()
                .filter(each -> each.distanceTo(psn) <= NEAR)
                .min(Comparator.comparing((ObservedConnection each) -> each.tunnelId != tunnelId)
                        .thenComparingLong(each -> each.distanceTo(psn))
                        .thenComparingInt(each -> each.number))
                .orElse(null);
    }

    /** Adds the connections that follow a PSN. The search wraps around, as PSNs do. */
    private static void addFollowing(
            NavigableMap<Integer, Set<ObservedConnection>> order, int psn, List<ObservedConnection> found) {
        int enough = found.size() + NEIGHBOURS;
        for (NavigableMap<Integer, Set<ObservedConnection>> part :
                List.of(order.tailMap(psn, true), order.headMap(psn, false))) {
            for (Set<ObservedConnection> atOnePsn : part.values()) {
                for (ObservedConnection connection : atOnePsn) {
                    if (found.size() == enough) {
                        return;
                    }
                    found.add(connection);
                }
            }
        }
    }

    private void sortMoved() {
        for (ObservedConnection connection : moved) {
            int before = requireNonNull(lastPsns.put(connection, connection.lastPsn()));
            if (before != connection.firstPsn) {
                sortOut(connection, before);
            }
            sortIn(connection, connection.lastPsn());
        }
        visits += moved.size();
        moved = new LinkedHashSet<>(); // Clearing would cost time in proportion to the largest size ever.
    }

    private void sortIn(ObservedConnection connection, int psn) {
        if (connection.service.isReliable()) {
            byPsn.computeIfAbsent(psn, absent -> new LinkedHashSet<>()).add(connection);
        }
    }

    private void sortOut(ObservedConnection connection, int psn) {
        Set<ObservedConnection> atOnePsn = byPsn.get(psn);
        if (atOnePsn != null && atOnePsn.remove(connection) && atOnePsn.isEmpty()) {
            byPsn.remove(psn);
        }
    }
}
