package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.jroce.fabric.run.Sweep;
import org.jroce.report.Cells;
import org.jroce.report.Page;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** A sweep's points, with latency across on a logarithmic scale and goodput upwards. The front is joined by a line. */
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
        this.logLatencies =
                points.stream().mapToDouble(ParetoPicture::logLatency).summaryStatistics();
        this.goodputs = points.stream().mapToDouble(Sweep.Point::goodputGbps).summaryStatistics();
    }

    void addTo(Element section) {
        if (points.isEmpty()) {
            Page.addNote(section, "No message completed, so there is no latency to plot.");
            return;
        }
        Svg svg = new Svg(section, "pareto", "Goodput against latency", WIDTH, HEIGHT);
        addAxes(svg);
        List<Sweep.Point> front =
                sweep.front().stream().filter(points::contains).toList();
        for (int i = 1; i < front.size(); i++) {
            svg.line(x(front.get(i - 1)), y(front.get(i - 1)), x(front.get(i)), y(front.get(i)))
                    .addClass("front");
        }
        Sweep.Point best = sweep.points().get(sweep.best());
        for (Sweep.Point point : points) {
            Element dot = svg.circle(x(point), y(point), point.equals(best) ? 8 : 5);
            dot.addClass(point.equals(best) ? "best" : point.pareto() ? "front" : "beaten");
            String figures = Cells.rate(point.goodputGbps()) + ", " + Cells.time(point.latencyP99Us());
            Svg.explain(dot, point.settings() + "\n" + figures);
        }
        if (points.contains(best)) {
            svg.text(x(best), y(best) - 14, "best");
        }
        svg.caption("The line is the Pareto front. Point at a dot to see its settings.", List.of());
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
        return x(logLatency(point));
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

    private static double logLatency(Sweep.Point point) {
        return Math.log(Math.max(1e-3, requireNonNull(point.latencyP99Us())));
    }

    private static double span(DoubleSummaryStatistics values) {
        return values.getMax() > values.getMin() ? values.getMax() - values.getMin() : 1;
    }
}
