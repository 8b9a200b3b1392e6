package org.jroce.fabric.report;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.fabric.result.LinkResult;
import org.jroce.report.Cells;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/**
 * Draws the hosts at the bottom and the switches in tiers above. A link's width shows its load, and its colour shows
 * its worst problem.
 */
final class TopologyPicture {
    /** In pixels at the narrowest, so labels that fit here fit everywhere. */
    private static final double WIDTH = 300;

    private static final double TIER_HEIGHT = 70;
    private static final double MARGIN = 16;
    private static final double LETTER_WIDTH = 7.5;
    private static final int MAX_NODES_IN_A_TIER = 40;
    private static final int MAX_LINES = 100;

    private final Tiers tiers;
    private final Collection<List<LinkResult>> bundles;
    private final double headroom;

    private TopologyPicture(Tiers tiers, Collection<List<LinkResult>> bundles) {
        this.tiers = tiers;
        this.bundles = bundles;
        int top = tiers.nodes.size() - 1;
        this.headroom = tiers.links.stream()
                        .anyMatch(link -> tiers.tierOf(link.from()) == top && tiers.tierOf(link.to()) == top)
                ? TIER_HEIGHT / 2
                : 0;
    }

    /** A network that is too large to draw is summed up. */
    static void addTo(Element section, Tiers tiers) {
        Map<List<String>, List<LinkResult>> bundles = new LinkedHashMap<>();
        for (LinkResult link : tiers.links) {
            List<String> ends = Stream.of(link.from(), link.to()).sorted().toList();
            bundles.computeIfAbsent(ends, key -> new ArrayList<>()).add(link);
        }
        if (bundles.size() > MAX_LINES || tiers.nodes.stream().anyMatch(tier -> tier.size() > MAX_NODES_IN_A_TIER)) {
            new LoadPicture(tiers).addTo(section);
        } else {
            new TopologyPicture(tiers, bundles.values()).draw(section);
        }
    }

    private void draw(Element section) {
        Svg svg = new Svg(section, "topology", "The topology", WIDTH, y(0) + 26).titled("Topology");
        // The worse a problem, the later it is drawn, so that no other line hides it.
        bundles.stream()
                .sorted(Comparator.comparingInt(links -> Tiers.PROBLEMS.indexOf(problemOf(links))))
                .forEach(links -> addLine(svg, links));
        String shortened = "";
        for (int tier = tiers.nodes.size() - 1; tier >= 0; tier--) {
            addNodes(svg, tier);
            if (tier > 0 && !namesFit(tier)) {
                shortened += " One tier holds " + tiers.rangeOf(tier) + ".";
            }
        }
        List<String> problems = bundles.stream().map(this::problemOf).toList();
        svg.caption(
                "The busier a link, the wider." + shortened,
                Tiers.PROBLEMS.stream().filter(problems::contains).toList());
    }

    private String problemOf(List<LinkResult> links) {
        return links.stream()
                .map(tiers::problemOf)
                .max(Comparator.comparingInt(Tiers.PROBLEMS::indexOf))
                .orElseThrow();
    }

    /** All the links between two nodes are one line. */
    private void addLine(Svg svg, List<LinkResult> links) {
        String a = links.get(0).from();
        String b = links.get(0).to();
        double y = y(tiers.tierOf(a));
        Element line = tiers.tierOf(a) == tiers.tierOf(b)
                ? svg.arc(x(a), x(b), y, 10 + TIER_HEIGHT / 2 * Math.abs(x(a) - x(b)) / WIDTH)
                : svg.line(x(a), y, x(b), y(tiers.tierOf(b)));
        double load = links.stream().mapToDouble(LinkResult::utilization).max().orElseThrow();
        double widest = Math.min(5, 20 / Math.sqrt(bundles.size()));
        String problem = problemOf(links);
        if (!problem.isEmpty()) {
            line.addClass(problem);
        }
        double width = Math.max(problem.isEmpty() ? 0 : 2, widest * (0.15 + 0.85 * load));
        line.attr("stroke-width", String.format(Locale.ROOT, "%.2f", width));
        Svg.explain(line, links.stream().map(TopologyPicture::describe).collect(Collectors.joining("\n")));
    }

    private static String describe(LinkResult link) {
        return link.name() + ", " + Cells.rate(link.rateGbps()) + ": " + Cells.percent(link.utilization()) + " busy, "
                + Cells.percent(link.pausedShare()) + " paused";
    }

    /** Where names do not fit, only some hosts get theirs, and a switch gets the end of its own. */
    private void addNodes(Svg svg, int tier) {
        List<String> names = tiers.nodes.get(tier);
        double room = WIDTH / names.size();
        int every = (int) Math.ceil(widestName(tier) / room);
        int sure = hostWithWorstProblem();
        double y = y(tier);
        IntStream.range(0, names.size()).forEach(place -> {
            String name = names.get(place);
            if (tier == 0) {
                Svg.explain(svg.circle(x(name), y, Math.min(5, room * 0.4)), name);
                if (place % every == sure % every) {
                    svg.text(x(name), y + 20, name);
                }
            } else {
                Svg.explain(svg.box(x(name), y, Math.min(widestName(tier) + 4, room * 0.94), 20), name);
                svg.text(x(name), y + 4, namesFit(tier) ? name : endOf(name, (int) (room * 0.94 / LETTER_WIDTH)));
            }
        });
    }

    /** Its place among the hosts, or 0 if there is none. It is sure to get its name. */
    private int hostWithWorstProblem() {
        return tiers.links.stream()
                .filter(link ->
                        tiers.tierOf(link.to()) == 0 && !tiers.problemOf(link).isEmpty())
                .max(Comparator.comparingInt(link -> Tiers.PROBLEMS.indexOf(tiers.problemOf(link))))
                .map(link -> tiers.nodes.get(0).indexOf(link.to()))
                .orElse(0);
    }

    /** Its number if it has one, since that tells it from its neighbours. */
    private static String endOf(String name, int letters) {
        String number = name.substring(StringUtils.stripEnd(name, "0123456789").length());
        if (!number.isEmpty()) {
            return number.length() <= letters ? number : "";
        }
        return letters > 3 ? "\u2026" + StringUtils.right(name, letters - 2) : "";
    }

    private boolean namesFit(int tier) {
        return widestName(tier) <= WIDTH / tiers.nodes.get(tier).size();
    }

    private double widestName(int tier) {
        return 4
                + LETTER_WIDTH
                        * tiers.nodes.get(tier).stream()
                                .mapToInt(String::length)
                                .max()
                                .orElse(0);
    }

    private double x(String node) {
        List<String> names = tiers.nodes.get(tiers.tierOf(node));
        return (names.indexOf(node) + 0.5) * WIDTH / names.size();
    }

    private double y(int tier) {
        return MARGIN + headroom + (tiers.nodes.size() - 1 - tier) * TIER_HEIGHT;
    }
}
