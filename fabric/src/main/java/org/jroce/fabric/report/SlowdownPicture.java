package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.fabric.result.SlowdownBucket;
import org.jroce.fabric.run.MeanInterval;
import org.jroce.fabric.run.SeedMeans;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
import org.jroce.report.Json;
import org.jroce.report.Page;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** One percentile of slowdown on a logarithmic scale, against the buckets of flow size, with a line for each case. */
final class SlowdownPicture {
    /** The style sheet has a colour for each. */
    private static final int MAX_CASES = 10;

    private static final double WIDTH = 1100;
    private static final double HEIGHT = 260;
    private static final double LEFT = 70;
    private static final double RIGHT = 30;
    private static final double TOP = 30;
    private static final double BOTTOM = 42;

    private final List<StudyResult.Case> cases;
    private final String percentile;
    private final String key;
    private final List<MeanInterval> maxBytes;
    private final List<Long> ticks;

    private SlowdownPicture(List<StudyResult.Case> cases, String percentile, String key) {
        this.cases = cases;
        this.percentile = percentile;
        this.key = key;
        this.maxBytes = figures(cases.get(0), "max_bytes");
        this.ticks = ticksUpTo(cases.stream()
                .flatMap(each -> figures(each, key).stream())
                .mapToDouble(MeanInterval::highOrMean)
                .max()
                .orElseThrow());
    }

    /** Adds a section with all the percentiles, if any case has slowdown figures. */
    static void addTo(Element body, List<StudyResult.Case> all) {
        List<StudyResult.Case> cases =
                all.stream().filter(each -> !each.result().slowdown().isEmpty()).toList();
        if (cases.isEmpty()) {
            return;
        }
        Element section = body.appendElement("section");
        section.appendElement("h2").text("Slowdown by flow size");
        List<StudyResult.Case> drawn = cases.stream().limit(MAX_CASES).toList();
        if (all.size() > 1) {
            SlowdownTables.cases(cases, cases.size()).addTo(section);
        }
        new SlowdownPicture(drawn, "median", "p50").draw(section);
        new SlowdownPicture(drawn, "95th percentile", "p95").draw(section);
        new SlowdownPicture(drawn, "99th percentile", "p99").draw(section);
        Page.addNote(
                section,
                "Slowdown is a flow's completion time over its time on an idle network. Each bucket holds 5% of the"
                        + " finished flows, and is labelled with its largest size"
                        + (drawn.size() > 1 ? " in the first case." : ".")
                        + (cases.get(0).seeds() == null
                                ? ""
                                : " The dots are means over the seeds, with 95% intervals.")
                        + " Point at a dot to see its figures."
                        + (cases.size() > MAX_CASES ? " Only the first " + MAX_CASES + " cases are drawn." : ""));
    }

    /** 1, 2, 5, 10 and so on, or only the powers of ten if there would be too many. */
    private static List<Long> ticksUpTo(double highest) {
        List<Long> ticks = new ArrayList<>(List.of(1L));
        for (long decade = 1; ticks.size() == 1 || ticks.get(ticks.size() - 1) < highest; decade *= 10) {
            for (int step : highest > 1000 ? List.of(10) : List.of(2, 5, 10)) {
                if (ticks.size() == 1 || ticks.get(ticks.size() - 1) < highest) {
                    ticks.add(step * decade);
                }
            }
        }
        return ticks;
    }

    private void draw(Element section) {
        Svg svg = new Svg(section, "slowdown", "Slowdown by flow size, " + percentile, WIDTH, HEIGHT);
        svg.text(WIDTH / 2, TOP - 12, "Slowdown, " + percentile).addClass("heading");
        for (long tick : ticks) {
            svg.line(LEFT, y((double) tick), WIDTH - RIGHT, y((double) tick)).addClass("grid");
            svg.text(LEFT / 2, y((double) tick) + 4, Cells.count(tick));
        }
        for (int bucket = 0; bucket < maxBytes.size(); bucket++) {
            svg.text(
                            x(bucket),
                            HEIGHT - BOTTOM + 18,
                            Cells.bytes(maxBytes.get(bucket).mean()))
                    .addClass("size");
        }
        svg.text(WIDTH / 2, HEIGHT - 4, "flow size");
        Element legend = cases.size() > 1 ? svg.caption("", List.of()) : null;
        for (int i = 0; i < cases.size(); i++) {
            drawCase(svg, cases.get(i), "line" + i);
            if (legend != null) {
                legend.appendElement("span")
                        .addClass("line" + i)
                        .text(cases.get(i).variant().name());
            }
        }
    }

    private void drawCase(Svg svg, StudyResult.Case each, String colour) {
        List<MeanInterval> values = figures(each, key);
        List<MeanInterval> minBytes = figures(each, "min_bytes");
        List<MeanInterval> ownMaxBytes = figures(each, "max_bytes");
        for (int i = 0; i < values.size(); i++) {
            MeanInterval value = values.get(i);
            if (i > 0) {
                svg.line(x(i - 1), y(values.get(i - 1).mean()), x(i), y(value.mean()))
                        .addClass(colour);
            }
            if (value.samples() > 1) {
                svg.line(x(i), y(Math.max(1, value.lowOrMean())), x(i), y(value.highOrMean()))
                        .addClass(colour)
                        .addClass("interval");
            }
            String figures = SlowdownTables.sizes(
                            minBytes.get(i).mean(), ownMaxBytes.get(i).mean()) + ": "
                    + SeedTables.cell(value, SlowdownTables::factor);
            Svg.explain(
                    svg.circle(x(i), y(value.mean()), 3).addClass(colour),
                    (each.variant().name() + "\n" + figures).strip());
        }
    }

    /** One figure of each bucket, by its key in the JSON. */
    private static List<MeanInterval> figures(StudyResult.Case each, String key) {
        SeedMeans means = each.seeds();
        List<SlowdownBucket> buckets = each.result().slowdown();
        return IntStream.range(0, buckets.size())
                .mapToObj(i -> means == null
                        ? MeanInterval.of(Json.treeOf(buckets.get(i)).path(key).doubleValue())
                        : requireNonNull(means.at("/slowdown/" + i + "/" + key)))
                .toList();
    }

    private double x(int bucket) {
        return LEFT + (bucket + 0.5) * (WIDTH - LEFT - RIGHT) / maxBytes.size();
    }

    private double y(double value) {
        double top = (double) ticks.get(ticks.size() - 1);
        return HEIGHT - BOTTOM - Math.log(value) / Math.log(top) * (HEIGHT - TOP - BOTTOM);
    }
}
