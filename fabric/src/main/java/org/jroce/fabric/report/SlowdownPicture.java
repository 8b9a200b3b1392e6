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
import org.jroce.report.PlotFigure;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** One percentile of slowdown on a logarithmic scale, against the buckets of flow size, with a line for each case. */
final class SlowdownPicture {
    private static final int MAX_CASES = PlotFigure.COLOURS;
    private static final double WIDTH = 100;
    private static final double HEIGHT = 250;
    private static final int LEFT_PX = 44;
    private static final int RIGHT_PX = 24;
    private static final double TOP = 28;
    private static final double BOTTOM = 40;

    /** More sizes do not fit below the axis on a phone. */
    private static final List<Integer> LABELLED_BUCKETS = List.of(0, 6, 13, 19);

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

    /** How many cases get a line, and so a colour. */
    static int casesIn(List<StudyResult.Case> all) {
        return Math.min(MAX_CASES, withSlowdown(all).size());
    }

    private static List<StudyResult.Case> withSlowdown(List<StudyResult.Case> all) {
        return all.stream().filter(each -> !each.result().slowdown().isEmpty()).toList();
    }

    /** Adds all the percentiles. At least one case must have slowdown figures. */
    static void addTo(Element section, List<StudyResult.Case> all) {
        List<StudyResult.Case> cases = withSlowdown(all);
        List<StudyResult.Case> drawn = cases.stream().limit(MAX_CASES).toList();
        if (all.size() > 1) {
            SlowdownTables.cases(cases, cases.size()).addTo(section);
        }
        Element row = section.appendElement("div").addClass("side-by-side");
        new SlowdownPicture(drawn, "Median", "p50").draw(row);
        new SlowdownPicture(drawn, "95th percentile", "p95").draw(row);
        new SlowdownPicture(drawn, "99th percentile", "p99").draw(row);
        Page.addNote(
                section,
                "Slowdown is a flow's completion time over its time on an idle network. Each bucket holds 5% of the"
                        + " finished flows, and a label is the largest size in its bucket"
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
        Svg svg = new Svg(section, "slowdown", "Slowdown by flow size, " + percentile, WIDTH, HEIGHT)
                .withMargins(LEFT_PX, RIGHT_PX)
                .titled(percentile);
        svg.text(0, 14, "slowdown (times ideal, log scale)")
                .addClass("quiet start")
                .attr("dx", "-" + LEFT_PX);
        for (long tick : ticks) {
            svg.line(0, y((double) tick), WIDTH, y((double) tick)).addClass("grid");
            String label = tick < 10_000 ? Cells.count(tick) : "1e" + Math.round(Math.log10((double) tick));
            svg.text(0, y((double) tick) + 4, label).addClass("quiet end").attr("dx", "-6");
        }
        for (int bucket : LABELLED_BUCKETS) {
            svg.line(x(bucket), TOP, x(bucket), HEIGHT - BOTTOM + 4).addClass("grid");
            svg.text(
                            x(bucket),
                            HEIGHT - BOTTOM + 18,
                            Cells.bytes(maxBytes.get(bucket).mean()))
                    .addClass("quiet");
        }
        svg.text(WIDTH / 2, HEIGHT - 4, "flow size (5% of the flows for each dot)")
                .addClass("quiet");
        Element legend = cases.size() > 1 ? svg.caption("", List.of()) : null;
        for (int i = 0; i < cases.size(); i++) {
            drawCase(svg, cases.get(i), "line" + i);
            if (legend != null) {
                legend.appendText(" ")
                        .appendElement("span")
                        .addClass("key")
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
        return (bucket + 0.5) * WIDTH / maxBytes.size();
    }

    private double y(double value) {
        double top = (double) ticks.get(ticks.size() - 1);
        return HEIGHT - BOTTOM - Math.log(value) / Math.log(top) * (HEIGHT - TOP - BOTTOM);
    }
}
