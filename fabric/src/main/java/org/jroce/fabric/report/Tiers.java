package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.topology.Topology;

/** A network's nodes by their distance from the hosts, which are tier 0, and the worst problem of each link. */
final class Tiers {
    /** CSS classes, from the least to the worst. */
    static final List<String> PROBLEMS = List.of("paused", "dropped", "bottleneck", "deadlock");

    private static final double NOTICEABLY_PAUSED = 0.01;

    /** The names in each tier. */
    final List<List<String>> nodes = new ArrayList<>();

    final List<LinkResult> links;
    private final Map<String, Integer> tiers = new HashMap<>();
    private final Map<String, String> problems = new HashMap<>();

    Tiers(Topology topology, Result result) {
        this.links = result.links();
        int[] distances = topology.distances(topology.ends(), IntStream.range(0, topology.hosts()), cable -> true);
        for (int node = 0; node < topology.nodes(); node++) {
            int tier = distances[node] < 0 ? 1 : distances[node];
            while (nodes.size() <= tier) {
                nodes.add(new ArrayList<>());
            }
            nodes.get(tier).add(topology.nameOf(node));
            tiers.put(topology.nameOf(node), tier);
        }
        findProblems(result);
    }

    private void findProblems(Result result) {
        Map<String, String> linkOfQueue = new HashMap<>();
        result.queues().forEach(queue -> linkOfQueue.put(queue.name(), Highlights.linkOf(queue)));
        links.stream()
                .filter(link -> link.pausedShare() >= NOTICEABLY_PAUSED)
                .forEach(link -> problems.put(link.name(), "paused"));
        links.stream().filter(link -> link.drops() > 0).forEach(link -> problems.put(link.name(), "dropped"));
        result.queues().stream()
                .filter(queue -> queue.drops() > 0)
                .forEach(queue -> problems.put(Highlights.linkOf(queue), "dropped"));
        for (String kind : List.of("bottleneck", "deadlock")) {
            result.findings().stream()
                    .filter(finding -> finding.kind().equals(kind))
                    .flatMap(finding -> finding.places().stream())
                    .forEach(queue -> problems.put(linkOfQueue.get(queue), kind));
        }
    }

    int tierOf(String node) {
        return requireNonNull(tiers.get(node));
    }

    /** Empty if it has none. */
    String problemOf(LinkResult link) {
        return problems.getOrDefault(link.name(), "");
    }

    /** Such as "leaf0 to leaf15". */
    String rangeOf(int tier) {
        List<String> names = nodes.get(tier);
        return names.get(0) + (names.size() > 1 ? " to " + names.get(names.size() - 1) : "");
    }
}
