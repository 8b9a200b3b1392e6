package org.jroce.fabric.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jroce.fabric.result.LinkResult;
import org.jroce.report.Cells;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** Sums up a large network: a box for each tier, and between two tiers a histogram of the load in each direction. */
final class LoadPicture {
    /** In pixels at the narrowest, so labels that fit here fit everywhere. */
    private static final double WIDTH = 300;

    private static final double HISTOGRAM_WIDTH = 138;
    private static final double BOX_HEIGHT = 24;
    private static final double ROW_HEIGHT = 108;
    private static final double BAR_HEIGHT = 44;
    private static final int BINS = 10;
    private static final int MAX_LETTERS = 38;

    private final Tiers tiers;

    /** By the tiers that they lead from and to. */
    private final Map<List<Integer>, List<LinkResult>> links;

    LoadPicture(Tiers tiers) {
        this.tiers = tiers;
        this.links = tiers.links.stream()
                .collect(Collectors.groupingBy(link -> List.of(tiers.tierOf(link.from()), tiers.tierOf(link.to()))));
    }

    void addTo(Element section) {
        int count = tiers.nodes.size();
        long rows = count
                - 1
                + links.keySet().stream()
                        .filter(ends -> ends.get(0).equals(ends.get(1)))
                        .count();
        Svg svg = new Svg(
                        section, "topology", "The load of the links", WIDTH, count * BOX_HEIGHT + rows * ROW_HEIGHT + 8)
                .titled("Load of the links, tier by tier");
        double top = 6;
        for (int tier = count - 1; tier >= 0; tier--) {
            if (links.containsKey(List.of(tier, tier))) {
                addHistogram(svg, (WIDTH - HISTOGRAM_WIDTH) / 2, top, "\u2194", List.of(tier, tier));
                top += ROW_HEIGHT;
            }
            addBox(svg, tier, top + BOX_HEIGHT / 2);
            top += BOX_HEIGHT;
            addHistogram(svg, 0, top, "\u2191", List.of(tier - 1, tier));
            addHistogram(svg, WIDTH - HISTOGRAM_WIDTH, top, "\u2193", List.of(tier, tier - 1));
            top += ROW_HEIGHT;
        }
        List<String> problems = tiers.links.stream().map(tiers::problemOf).toList();
        Element caption = svg.caption(
                "A bar's height is the number of links that were busy for that share of the time.", List.of());
        for (String problem : Tiers.PROBLEMS.stream().filter(problems::contains).toList()) {
            caption.appendText(" ")
                    .appendElement("span")
                    .addClass("key")
                    .addClass(problem)
                    .text(problem + ": " + Cells.count(Collections.frequency(problems, problem)));
        }
    }

    private void addBox(Svg svg, int tier, double y) {
        int nodes = tiers.nodes.get(tier).size();
        String noun =
                tier == 0 ? Cells.count(nodes, "host") : Cells.count(nodes) + (nodes == 1 ? " switch" : " switches");
        svg.box(WIDTH / 2, y, WIDTH - 1, BOX_HEIGHT);
        svg.text(WIDTH / 2, y + 4, StringUtils.abbreviate(noun + ": " + tiers.rangeOf(tier), MAX_LETTERS));
    }

    private void addHistogram(Svg svg, double left, double top, String arrow, List<Integer> ends) {
        List<LinkResult> some = links.getOrDefault(ends, List.of());
        if (some.isEmpty()) {
            return;
        }
        DoubleSummaryStatistics loads =
                some.stream().mapToDouble(LinkResult::utilization).summaryStatistics();
        double middle = left + HISTOGRAM_WIDTH / 2;
        double base = top + 40 + BAR_HEIGHT;
        svg.text(middle, top + 18, arrow + " " + Cells.count(some.size(), "link"));
        svg.text(
                        middle,
                        top + 33,
                        "mean " + Math.round(100 * loads.getAverage()) + "%, max " + Math.round(100 * loads.getMax())
                                + "%")
                .addClass("quiet");
        svg.line(left, base, left + HISTOGRAM_WIDTH, base);
        svg.text(left, base + 14, "0").addClass("quiet start");
        svg.text(middle - 10, base + 14, "busy").addClass("quiet");
        svg.text(left + HISTOGRAM_WIDTH, base + 14, "100%").addClass("quiet end");
        Map<Integer, List<LinkResult>> bins = some.stream()
                .collect(Collectors.groupingBy(link -> Math.min(BINS - 1, (int) (link.utilization() * BINS))));
        int most = bins.values().stream().mapToInt(List::size).max().orElseThrow();
        bins.forEach((bin, own) -> addBar(svg, left + (bin + 0.5) * HISTOGRAM_WIDTH / BINS, base, own, most));
    }

    /** It has a part for each problem. One link among thousands still gets a part that can be seen. */
    private void addBar(Svg svg, double x, double base, List<LinkResult> own, int most) {
        List<String> kinds = new ArrayList<>(Tiers.PROBLEMS);
        kinds.add(0, "");
        double y = base;
        for (String problem : kinds) {
            List<LinkResult> part = own.stream()
                    .filter(link -> tiers.problemOf(link).equals(problem))
                    .toList();
            if (!part.isEmpty()) {
                double height = Math.max(problem.isEmpty() ? 1.5 : 3, BAR_HEIGHT * part.size() / most);
                Element bar = svg.box(x, y - height / 2, HISTOGRAM_WIDTH / BINS - 1, height)
                        .addClass(("bar " + problem).strip());
                Svg.explain(
                        bar,
                        Cells.count(part.size(), "link") + ", such as "
                                + part.get(0).name());
                y -= height;
            }
        }
    }
}
