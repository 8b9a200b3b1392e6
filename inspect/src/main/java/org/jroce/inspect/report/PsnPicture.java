package org.jroce.inspect.report;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.jroce.inspect.analysis.ConnectionDrawings;
import org.jroce.report.Cells;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** A connection's PSNs over time. Go-Back-N shows as a sawtooth. */
final class PsnPicture {
    private static final double WIDTH = 1100;
    private static final double HEIGHT = 320;
    private static final double LEFT = 80;
    private static final double MARGIN = 35;
    private static final int TICKS = 5;

    private PsnPicture() {}

    static void addTo(Element section, List<ConnectionDrawings.Dot> dots) {
        LongSummaryStatistics timesNs =
                dots.stream().mapToLong(ConnectionDrawings.Dot::timeNs).summaryStatistics();
        LongSummaryStatistics psns =
                dots.stream().mapToLong(ConnectionDrawings.Dot::relativePsn).summaryStatistics();
        double spanNs = (double) Math.max(1, timesNs.getMax() - timesNs.getMin());
        long psnsPerTick = (psns.getMax() - psns.getMin()) / TICKS + 1;
        Svg svg = new Svg(section, "psns", "PSNs over time", WIDTH, HEIGHT);
        for (int tick = 0; tick <= TICKS; tick++) {
            double share = (double) tick / TICKS;
            svg.line(x(share), y(0), x(share), y(1)).addClass("grid");
            svg.line(x(0), y(share), x(1), y(share)).addClass("grid");
            double timeMs = (timesNs.getMin() + share * spanNs) / 1e6;
            svg.text(x(share), HEIGHT - 14, String.format(Locale.ROOT, "%.3f ms", timeMs));
            svg.text(LEFT / 2, y(share) + 4, "+" + Cells.count(psns.getMin() + tick * psnsPerTick));
        }
        dots.stream()
                .sorted(Comparator.comparing(dot -> dot.mark() == ConnectionDrawings.Mark.NAK))
                .forEach(dot -> svg.circle(
                                x((dot.timeNs() - timesNs.getMin()) / spanNs),
                                y((double) (dot.relativePsn() - psns.getMin()) / (TICKS * psnsPerTick)),
                                dot.mark() == ConnectionDrawings.Mark.NAK ? 4 : 2)
                        .addClass(nameOf(dot.mark())));
        List<String> legend = Stream.of(ConnectionDrawings.Mark.values())
                .map(PsnPicture::nameOf)
                .toList();
        svg.caption("PSNs over time, thinned out if there are many. ", legend);
    }

    private static String nameOf(ConnectionDrawings.Mark mark) {
        return mark.name().toLowerCase(Locale.ROOT);
    }

    private static double x(double share) {
        return LEFT + share * (WIDTH - LEFT - MARGIN);
    }

    private static double y(double share) {
        return HEIGHT - MARGIN - share * (HEIGHT - 1.5 * MARGIN);
    }
}
