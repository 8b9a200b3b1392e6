package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jroce.fabric.run.MeanInterval;
import org.jroce.fabric.run.Sweep;
import org.jroce.report.Cells;
import org.jroce.report.Page;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** A sweep's points, with latency across on a logarithmic scale and goodput upwards. */
final class ParetoPicture {
    private static final double WIDTH = 1100;
    private static final double HEIGHT = 400;
    private static final double LEFT = 90;
    private static final double MARGIN = 45;
    private static final int TICKS = 5;

    private final Sweep sweep;
    private final List<Sweep.Point> points;
    private final DoubleSummaryStatistics logLatencies;
    private final DoubleSummaryStatistics goodputs;

    ParetoPicture(Sweep sweep) {
        this.sweep = sweep;
        this.points = sweep.points().stream()
                .filter(point -> point.latencyP99Us() != null)
                .toList();
        this.logLatencies = points.stream()
                .flatMapToDouble(point -> DoubleStream.of(
                        lowLogLatency(point), log(latencyOf(point).highOrMean())))
                .summaryStatistics();
        this.goodputs = points.stream()
                .flatMapToDouble(
                        point -> DoubleStream.of(lowGbps(point), point.goodput().highOrMean()))
                .summaryStatistics();
    }

    void addTo(Element section) {
        if (points.isEmpty()) {
            Page.addNote(section, "No message completed, so there is no latency to plot.");
            return;
        }
        Svg svg = new Svg(section, "pareto", "Goodput against latency", WIDTH, HEIGHT);
        addAxes(svg);
        addFront(svg);
        points.stream().filter(point -> point.seeds() != null).forEach(point -> addIntervals(svg, point));
        Sweep.Point best = sweep.points().get(sweep.best());
        for (Sweep.Point point : points) {
            Element dot = svg.circle(x(point), y(point), point.equals(best) ? 8 : 5);
            dot.addClass(point.equals(best) ? "best" : point.pareto() ? "front" : "beaten");
            String figures = Cells.rate(point.goodputGbps()) + ", " + Cells.time(point.latencyP99Us()) + ", fairness "
                    + Cells.index(point.jainIndex());
            Svg.explain(dot, point.settings() + "\n" + figures);
        }
        if (points.contains(best)) {
            svg.text(x(best), y(best) - 14, "best");
        }
        svg.caption(
                "Blue dots are the Pareto front. Those off the line are on it for their fairness. "
                        + (best.seeds() == null ? "" : "The crosses are 95% intervals. ")
                        + "Point at a dot to see its settings.",
                List.of());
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
        for (int tick = 0; tick <= TICKS; tick++) {
            double logUs = logLatencies.getMin() + span(logLatencies) * tick / TICKS;
            double gbps = goodputs.getMin() + span(goodputs) * tick / TICKS;
            svg.line(x(logUs), y(goodputs.getMin()), x(logUs), MARGIN).addClass("grid");
            svg.line(LEFT, y(gbps), WIDTH - MARGIN, y(gbps)).addClass("grid");
            svg.text(x(logUs), HEIGHT - MARGIN + 22, Cells.time(Math.exp(logUs)));
            svg.text(LEFT / 2, y(gbps) + 4, Cells.rate(gbps));
        }
        svg.text(WIDTH / 2, HEIGHT - 4, "latency, 99th percentile");
        svg.text(LEFT / 2, MARGIN - 22, "goodput");
    }

    private double x(Sweep.Point point) {
        return x(log(latencyOf(point).mean()));
    }

    private double y(Sweep.Point point) {
        return y(point.goodputGbps());
    }

    private double x(double logUs) {
        return LEFT + (logUs - logLatencies.getMin()) / span(logLatencies) * (WIDTH - LEFT - MARGIN);
    }

    private double y(double gbps) {
        return HEIGHT - MARGIN - (gbps - goodputs.getMin()) / span(goodputs) * (HEIGHT - 2 * MARGIN);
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
        return Math.log(Math.max(1e-3, us));
    }

    private static double span(DoubleSummaryStatistics values) {
        return values.getMax() > values.getMin() ? values.getMax() - values.getMin() : 1;
    }
}
