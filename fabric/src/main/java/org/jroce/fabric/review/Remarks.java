package org.jroce.fabric.review;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jroce.fabric.result.SimFinding;
import org.jroce.report.Cells;

/** Collects what the rules say of each group of ports, and makes one finding of all that say the same. */
final class Remarks {
    private static final int MAX_OF_A_KIND = 12;
    private static final int MAX_PLACES = 16;

    private final Map<String, Map<String, List<PortGroup>>> byKindAndText = new LinkedHashMap<>();

    /** @param text goes on from "At these ports, " */
    void add(String kind, PortGroup ports, String text) {
        byKindAndText
                .computeIfAbsent(kind, absent -> new LinkedHashMap<>())
                .computeIfAbsent(text, absent -> new ArrayList<>())
                .add(ports);
    }

    List<SimFinding> findings() {
        List<SimFinding> findings = new ArrayList<>();
        byKindAndText.forEach((kind, byText) -> {
            byText.entrySet().stream()
                    .limit(MAX_OF_A_KIND)
                    .forEach(each -> findings.add(findingOf(kind, each.getValue(), each.getKey())));
            List<PortGroup> rest = byText.values().stream()
                    .skip(MAX_OF_A_KIND)
                    .flatMap(List::stream)
                    .toList();
            if (!rest.isEmpty()) {
                findings.add(findingOf(kind, rest, "there is more of the same kind, with other numbers."));
            }
        });
        return List.copyOf(findings);
    }

    private static SimFinding findingOf(String kind, List<PortGroup> named, String text) {
        Set<PortGroup> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<PortGroup> groups = named.stream().filter(seen::add).toList();
        int others = groups.stream().mapToInt(group -> group.names().size()).sum() - 1;
        List<String> places = groups.stream()
                .flatMap(group -> group.names().stream())
                .limit(MAX_PLACES)
                .toList();
        String where = places.get(0) + (others > 0 ? " and " + Cells.count(others, "other port") : "");
        return new SimFinding(kind, "At " + where + ", " + text, places);
    }

    /** Such as "queue 3", or "DSCPs 3, 24-31". */
    static String numbered(String noun, List<Integer> ascending) {
        List<String> runs = new ArrayList<>();
        int first = 0;
        for (int last = 0; last < ascending.size(); last++) {
            if (last + 1 == ascending.size() || ascending.get(last + 1) != ascending.get(last) + 1) {
                runs.add(ascending.get(first) + (last > first ? "-" + ascending.get(last) : ""));
                first = last + 1;
            }
        }
        return noun + (ascending.size() > 1 ? "s " : " ") + String.join(", ", runs);
    }

    /** The dotted key of each of these queues. */
    static String keysOf(List<Integer> queues, String key) {
        return queues.stream()
                .map(queue -> "switch.queues." + queue + "." + key)
                .collect(Collectors.joining(queues.size() > 2 ? ", " : " and "));
    }

    /** As a scenario takes it, and no lower. */
    static String sizeOfAtLeast(long bytes) {
        return (bytes + 999) / 1000 + "KB";
    }
}
