package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Units;
import org.jroce.fabric.run.MeanInterval;
import org.jroce.fabric.run.Sweep;
import org.jroce.report.Cells;
import org.jroce.report.Page;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** A sweep's points, with latency across on a logarithmic scale and goodput upwards. */
final class ParetoPicture {
    private static final double WIDTH = 1000;
    private static final double HEIGHT = 360;
    private static final int LEFT_PX = 48;
    private static final int RIGHT_PX = 24;
    private static final double TOP = 48;
    private static final double BOTTOM = 42;

    /** As many labels as fit below the axis on a phone. */
    private static final int MAX_LATENCY_TICKS = 5;

    /** Each end of an axis lies this share beyond the points, so that no dot sits on an edge. */
    private static final double PADDING = 0.06;

    private final Sweep sweep;
    private final WhoseLatency whose;
    private final List<Sweep.Point> points;
    private final AxisRange logLatencies;
    private final AxisRange goodputs;

    private record AxisRange(double low, double high) {
        /** @param leastSpan keeps differences that mean nothing from filling the picture */
        static AxisRange around(DoubleSummaryStatistics values, double leastSpan) {
            double middle = (values.getMin() + values.getMax()) / 2;
            double half = Math.max(leastSpan, values.getMax() - values.getMin()) * (0.5 + PADDING);
            return new AxisRange(middle - half, middle + half);
        }

        double shareAt(double value) {
            return (value - low) / (high - low);
        }

        /** The multiples of 1, 2, 2.5 or 5 times a power of ten that lie in it. */
        List<Double> ticks(int atMost) {
            double decade = Math.pow(10, Math.floor(Math.log10((high - low) / atMost)));
            double step = DoubleStream.of(1, 2, 2.5, 5, 10, 20)
                    .map(factor -> factor * decade)
                    .filter(each -> (high - low) / each < atMost)
                    .findFirst()
                    .orElseThrow();
            return LongStream.rangeClosed((long) Math.ceil(Math.max(0, low) / step), (long) Math.floor(high / step))
                    .mapToObj(multiple -> multiple * step)
                    .toList();
        }
    }

    ParetoPicture(Sweep sweep, WhoseLatency whose) {
        this.whose = whose;
        this.sweep = sweep;
        this.points = sweep.points().stream()
                .filter(point -> point.latencyP99Us() != null)
                .toList();
        this.logLatencies = AxisRange.around(
                points.stream()
                        .flatMapToDouble(point -> DoubleStream.of(
                                lowLogLatency(point), log(latencyOf(point).highOrMean())))
                        .summaryStatistics(),
                Math.log10(1.1));
        DoubleSummaryStatistics gbps = points.stream()
                .flatMapToDouble(
                        point -> DoubleStream.of(lowGbps(point), point.goodput().highOrMean()))
                .summaryStatistics();
        this.goodputs = AxisRange.around(gbps, gbps.getMax() > 0 ? gbps.getMax() / 50 : 1);
    }

    void addTo(Element section) {
        if (points.isEmpty()) {
            Page.addNote(section, "No message completed, so there is no latency to plot.");
            return;
        }
        Svg svg = new Svg(section, "pareto", "Goodput against latency", WIDTH, HEIGHT)
                .withMargins(LEFT_PX, RIGHT_PX)
                .titled("Goodput against latency");
        addAxes(svg);
        addFront(svg);
        points.stream().filter(point -> point.seeds() != null).forEach(point -> addIntervals(svg, point));
        Sweep.Point best = sweep.points().get(sweep.best());
        // The better a point, the later it is drawn, so that no other hides it.
        points.stream()
                .sorted(Comparator.<Sweep.Point, Boolean>comparing(best::equals).thenComparing(Sweep.Point::pareto))
                .forEach(point -> addDot(svg, point, point.equals(best)));
        if (points.contains(best)) {
            addLabel(svg, best);
        }
        svg.caption(
                "Higher and further left is better. Filled dots are the Pareto front, and those off its line are on it"
                        + " for their fairness. "
                        + (best.seeds() == null ? "" : "The crosses are 95% intervals. ")
                        + (points.size() < sweep.points().size()
                                ? "A point without a latency is only in the table. "
                                : "")
                        + "Point at a dot to see its settings.",
                List.of());
    }

    private void addDot(Svg svg, Sweep.Point point, boolean isBest) {
        Element dot = svg.circle(x(point), y(point), isBest ? 7 : point.pareto() ? 5 : 3.5);
        dot.addClass(isBest ? "best" : point.pareto() ? "front" : "beaten");
        Svg.explain(dot, point.settings() + "\n" + figuresOf(point) + ", fairness " + Cells.index(point.jainIndex()));
    }

    /** It stands above the area of the dots, where it can lie on none, and a line leads down from it. */
    private void addLabel(Svg svg, Sweep.Point best) {
        double x = x(best);
        svg.line(x, TOP - 8, x, y(best)).addClass("best");
        Element label = svg.text(x, TOP - 13, "best: " + figuresOf(best)).addClass("best");
        if (x < WIDTH / 3) {
            label.addClass("start").attr("dx", "-16");
        } else if (x > WIDTH * 2 / 3) {
            label.addClass("end").attr("dx", "16");
        }
    }

    private static String figuresOf(Sweep.Point point) {
        return Cells.rate(point.goodputGbps()) + ", " + Cells.time(point.latencyP99Us());
    }

    /** Joins the points that would be on the front by goodput and latency alone. */
    private void addFront(Svg svg) {
        Sweep.Point last = null;
        for (Sweep.Point point : sweep.front()) {
            if (point.latencyP99Us() != null && (last == null || point.goodputGbps() > last.goodputGbps())) {
                if (last != null) {
                    svg.line(x(last), y(last), x(point), y(point)).addClass("front");
                }
                last = point;
            }
        }
    }

    private void addIntervals(Svg svg, Sweep.Point point) {
        svg.line(x(lowLogLatency(point)), y(point), x(log(latencyOf(point).highOrMean())), y(point))
                .addClass("interval");
        svg.line(x(point), y(lowGbps(point)), x(point), y(point.goodput().highOrMean()))
                .addClass("interval");
    }

    private void addAxes(Svg svg) {
        for (double us : latencyTicks()) {
            svg.line(x(log(us)), TOP, x(log(us)), HEIGHT - BOTTOM).addClass("grid");
            svg.text(x(log(us)), HEIGHT - BOTTOM + 16, Units.formatTime(Math.round(us * 1e3)))
                    .addClass("quiet");
        }
        int unit = goodputs.high < 1 ? 0 : goodputs.high < 1000 ? 1 : 2;
        for (double gbps : goodputs.ticks(8)) {
            svg.line(0, y(gbps), WIDTH, y(gbps)).addClass("grid");
            String label = new BigDecimal(gbps * Math.pow(1000, 1 - unit), new MathContext(5))
                    .stripTrailingZeros()
                    .toPlainString();
            svg.text(0, y(gbps) + 4, label).addClass("quiet end").attr("dx", "-6");
        }
        String owner = StringUtils.abbreviate(whose.ofTotal(), 16);
        svg.text(WIDTH / 2, HEIGHT - 6, "p99 latency of " + owner + " (log scale)")
                .addClass("quiet");
        svg.text(
                        0,
                        15,
                        "goodput of all flows ("
                                + List.of("Mb/s", "Gb/s", "Tb/s").get(unit) + ")")
                .addClass("quiet start")
                .attr("dx", "-" + LEFT_PX);
    }

    /** Round times. The more decades there are, the fewer in each, and within half a decade they are evenly spaced. */
    private List<Double> latencyTicks() {
        double decades = logLatencies.high - logLatencies.low;
        if (decades < 0.48) {
            return new AxisRange(Math.pow(10, logLatencies.low), Math.pow(10, logLatencies.high)).ticks(4);
        }
        List<Integer> factors = decades < 0.8
                ? List.of(1, 2, 3, 5, 7)
                : decades < 1.5 ? List.of(1, 2, 5) : decades < 2.4 ? List.of(1, 3) : List.of(1);
        int every = (int) Math.ceil(decades / MAX_LATENCY_TICKS);
        return IntStream.iterate(
                        (int) Math.floor(logLatencies.low), power -> power < logLatencies.high, power -> power + every)
                .boxed()
                .flatMap(power -> factors.stream().map(factor -> factor * Math.pow(10, power)))
                .filter(us -> log(us) >= logLatencies.low && log(us) <= logLatencies.high)
                .toList();
    }

    private double x(Sweep.Point point) {
        return x(log(latencyOf(point).mean()));
    }

    private double y(Sweep.Point point) {
        return y(point.goodputGbps());
    }

    private double x(double logUs) {
        return logLatencies.shareAt(logUs) * WIDTH;
    }

    private double y(double gbps) {
        return HEIGHT - BOTTOM - goodputs.shareAt(gbps) * (HEIGHT - TOP - BOTTOM);
    }

    private static MeanInterval latencyOf(Sweep.Point point) {
        return requireNonNull(point.latency());
    }

    /** A wide interval reaches below zero, which a logarithmic scale cannot show. */
    private static double lowLogLatency(Sweep.Point point) {
        MeanInterval us = latencyOf(point);
        return log(Math.max(us.lowOrMean(), us.mean() / 10));
    }

    private static double lowGbps(Sweep.Point point) {
        return Math.max(0, point.goodput().lowOrMean());
    }

    private static double log(double us) {
        return Math.log10(Math.max(1e-3, us));
    }
}
