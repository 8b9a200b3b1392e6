package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.Cells;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/**
 * Draws the hosts at the bottom and the switches in tiers above. A link's width shows its load, and its colour shows
 * its worst problem.
 */
final class TopologyPicture {
    private static final double WIDTH = 1100;
    private static final double TIER_HEIGHT = 85;
    private static final double MARGIN = 30;
    private static final double LETTER_WIDTH = 7;
    private static final double NOTICEABLY_PAUSED = 0.01;

    private final Topology topology;
    private final Result result;
    private final int[] tiers;
    private final double[] xs;
    private final int topTier;
    private final double headroom;
    private final Map<Integer, List<Integer>> nodesByTier;

    TopologyPicture(Topology topology, Result result) {
        this.topology = topology;
        this.result = result;
        this.tiers = IntStream.of(
                        topology.distances(topology.ends(), IntStream.range(0, topology.hosts()), cable -> true))
                .map(distance -> distance < 0 ? 1 : distance)
                .toArray();
        this.topTier = IntStream.of(tiers).max().orElseThrow();
        this.headroom =
                topology.cables().stream().anyMatch(cable -> tiers[cable.a()] == tiers[cable.b()]) ? TIER_HEIGHT : 0;
        this.nodesByTier =
                IntStream.range(0, topology.nodes()).boxed().collect(Collectors.groupingBy(node -> tiers[node]));
        this.xs = new double[topology.nodes()];
        for (List<Integer> tier : nodesByTier.values()) {
            IntStream.range(0, tier.size()).forEach(place -> xs[tier.get(place)] = (place + 0.5) * WIDTH / tier.size());
        }
    }

    void addTo(Element section) {
        Svg svg = new Svg(section, "topology", "The topology", WIDTH, y(0) + MARGIN);
        addLinks(svg);
        IntStream.range(0, topology.nodes()).forEach(node -> addNode(svg, node));
        svg.caption("The busier a link, the wider. ", List.of("bottleneck", "paused", "dropped", "deadlock"));
    }

    /** All the links between two nodes are one line. */
    private void addLinks(Svg svg) {
        Map<String, Integer> numbers = new HashMap<>();
        topology.names().forEach(name -> numbers.put(name, numbers.size()));
        Map<String, String> troubles = troubles();
        Map<List<Integer>, List<LinkResult>> bundles = new LinkedHashMap<>();
        for (LinkResult link : result.links()) {
            List<Integer> ends =
                    Stream.of(link.from(), link.to()).map(numbers::get).sorted().toList();
            bundles.computeIfAbsent(ends, key -> new ArrayList<>()).add(link);
        }
        bundles.forEach((ends, links) -> {
            int a = ends.get(0);
            int b = ends.get(1);
            double y = y(tiers[a]);
            Element line = tiers[a] == tiers[b]
                    ? svg.arc(xs[a], xs[b], y, TIER_HEIGHT * Math.abs(xs[a] - xs[b]) / WIDTH)
                    : svg.line(xs[a], y, xs[b], y(tiers[b]));
            double load =
                    links.stream().mapToDouble(LinkResult::utilization).max().orElseThrow();
            double widest = Math.min(4, Math.max(1, 100 / Math.sqrt(bundles.size()) / 3));
            links.stream()
                    .map(link -> troubles.get(link.name()))
                    .filter(Objects::nonNull)
                    .forEach(line::addClass);
            double width = Math.max(line.classNames().isEmpty() ? 0 : 2, widest * (0.15 + 0.85 * load));
            line.attr("stroke-width", String.format(Locale.ROOT, "%.2f", width));
            Svg.explain(line, links.stream().map(TopologyPicture::describe).collect(Collectors.joining("\n")));
        });
    }

    /** Returns the worst problem of each link that has one. */
    private Map<String, String> troubles() {
        Map<String, String> troubles = new HashMap<>();
        Map<String, String> linkOfQueue = new HashMap<>();
        result.queues().forEach(queue -> linkOfQueue.put(queue.name(), queue.node() + ">" + queue.port()));
        result.links().stream()
                .filter(link -> link.pausedShare() >= NOTICEABLY_PAUSED)
                .forEach(link -> troubles.put(link.name(), "paused"));
        result.links().stream().filter(link -> link.drops() > 0).forEach(link -> troubles.put(link.name(), "dropped"));
        result.queues().stream()
                .filter(queue -> queue.drops() > 0)
                .forEach(queue -> troubles.put(linkOfQueue.get(queue.name()), "dropped"));
        for (String kind : List.of("bottleneck", "deadlock")) {
            result.findings().stream()
                    .filter(finding -> finding.kind().equals(kind))
                    .flatMap(finding -> finding.places().stream())
                    .forEach(queue -> troubles.put(linkOfQueue.get(queue), kind));
        }
        return troubles;
    }

    private static String describe(LinkResult link) {
        return link.name() + ", " + Cells.rate(link.rateGbps()) + ": " + Cells.percent(link.utilization()) + " busy, "
                + Cells.percent(link.pausedShare()) + " paused";
    }

    private void addNode(Svg svg, int node) {
        String name = topology.nameOf(node);
        double room = WIDTH / requireNonNull(nodesByTier.get(tiers[node])).size();
        double labelWidth = LETTER_WIDTH * name.length() + 8;
        double y = y(tiers[node]);
        Element shape = topology.isHost(node)
                ? svg.circle(xs[node], y, Math.min(6, room * 0.4))
                : svg.box(xs[node], y, Math.min(labelWidth, room * 0.9), 20);
        Svg.explain(shape, name);
        if (labelWidth <= room) {
            svg.text(xs[node], y + (topology.isHost(node) ? 21 : 4), name);
        }
    }

    private double y(int tier) {
        return MARGIN + headroom + (topTier - tier) * TIER_HEIGHT;
    }
}
