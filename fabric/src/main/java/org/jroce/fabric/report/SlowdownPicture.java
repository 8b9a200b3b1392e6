package org.jroce.fabric.report;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jroce.fabric.result.SlowdownBucket;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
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
    private final ToDoubleFunction<SlowdownBucket> slowdown;
    private final List<SlowdownBucket> firstBuckets;
    private final List<Long> ticks;

    private SlowdownPicture(
            List<StudyResult.Case> cases, String percentile, ToDoubleFunction<SlowdownBucket> slowdown) {
        this.cases = cases;
        this.percentile = percentile;
        this.slowdown = slowdown;
        this.firstBuckets = cases.get(0).result().slowdown();
        this.ticks = ticksUpTo(cases.stream()
                .flatMap(each -> each.result().slowdown().stream())
                .mapToDouble(slowdown)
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
        new SlowdownPicture(drawn, "median", SlowdownBucket::p50).draw(section);
        new SlowdownPicture(drawn, "95th percentile", SlowdownBucket::p95).draw(section);
        new SlowdownPicture(drawn, "99th percentile", SlowdownBucket::p99).draw(section);
        Page.addNote(
                section,
                "Slowdown is a flow's completion time over its time on an idle network. Each bucket holds 5% of the"
                        + " finished flows, and is labelled with its largest size"
                        + (drawn.size() > 1 ? " in the first case." : ".") + " Point at a dot to see its figures."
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
        for (int bucket = 0; bucket < firstBuckets.size(); bucket++) {
            svg.text(x(bucket), HEIGHT - BOTTOM + 18, Cells.bytes((double)
                            firstBuckets.get(bucket).maxBytes()))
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
        List<SlowdownBucket> buckets = each.result().slowdown();
        double[] values = buckets.stream().mapToDouble(slowdown).toArray();
        for (int i = 0; i < values.length; i++) {
            if (i > 0) {
                svg.line(x(i - 1), y(values[i - 1]), x(i), y(values[i])).addClass(colour);
            }
            String figures = SlowdownTables.sizes(buckets.get(i)) + ": " + SlowdownTables.factor(values[i]);
            Svg.explain(
                    svg.circle(x(i), y(values[i]), 3).addClass(colour),
                    (each.variant().name() + "\n" + figures).strip());
        }
    }

    private double x(int bucket) {
        return LEFT + (bucket + 0.5) * (WIDTH - LEFT - RIGHT) / firstBuckets.size();
    }

    private double y(double value) {
        double top = (double) ticks.get(ticks.size() - 1);
        return HEIGHT - BOTTOM - Math.log(value) / Math.log(top) * (HEIGHT - TOP - BOTTOM);
    }
}
