package org.jroce.inspect.report;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jroce.inspect.drawing.DrawnFrame;
import org.jroce.inspect.drawing.FrameEvent;
import org.jroce.inspect.drawing.PsnPlot;
import org.jroce.inspect.drawing.Spots;
import org.jroce.inspect.drawing.Spots.Spot;
import org.jroce.report.Cells;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** PSNs over time, in which Go-Back-N shows as a sawtooth. Below them is a row for each kind of event. */
final class PsnPicture {
    private static final double WIDTH = 1000;
    private static final int TITLE_PX = 30;
    private static final int PSNS_PX = 220;
    private static final int ROW_PX = 18;
    private static final int TIME_AXIS_PX = 38;
    private static final int LEFT_PX = 68;
    private static final int RIGHT_PX = 18;
    private static final int LETTER_PX = 7;
    private static final int LABEL_GAP_PX = 8;
    private static final int FEW_PACKETS = 100;

    /** More events of a kind than this get small dots with no tooltip, because rings would hide the packets. */
    private static final int MAX_RINGS = 60;

    private static final List<String> TIME_UNITS = List.of("ns", "us", "ms", "s");
    private static final Set<FrameEvent> RINGED =
            Set.of(FrameEvent.NAK, FrameEvent.RNR_NAK, FrameEvent.TIMEOUT, FrameEvent.BAD_ICRC, FrameEvent.TRIMMED);

    private final Svg svg;
    private final PlotAxis time;
    private final int rowsTopPx;
    private final int bottomPx;

    private PsnPicture(Element parent, String description, PsnPlot plot, int rowsTopPx, int rows) {
        this.time = PlotAxis.over(plot.timesNs);
        this.rowsTopPx = rowsTopPx;
        this.bottomPx = rowsTopPx + rows * ROW_PX;
        this.svg = new Svg(parent, "psns", description, WIDTH, bottomPx + TIME_AXIS_PX).withMargins(LEFT_PX, RIGHT_PX);
    }

    /** Only the rows of events. */
    static void addOverview(Element parent, PsnPlot overview) {
        PsnPicture picture = new PsnPicture(parent, "Events over time", overview, 4, overview.events.size());
        picture.drawTimeAxis(4);
        picture.drawRows(overview.events);
        picture.addLegend(overview);
    }

    static void addTo(Element parent, PsnPlot plot, int firstPsn, PsnPlot overview) {
        Map<FrameEvent, Spots> rows = new EnumMap<>(FrameEvent.class);
        rows.putAll(plot.events);
        // The overview may have merged its pauses too coarsely for a short connection.
        if (2 * spanNs(plot) >= spanNs(overview)) {
            overview.events.forEach((event, spots) -> {
                if (event == FrameEvent.PAUSE || event == FrameEvent.RESUME) {
                    rows.put(event, spots);
                }
            });
        }
        int rowsTopPx = TITLE_PX + PSNS_PX + LABEL_GAP_PX;
        PsnPicture picture = new PsnPicture(parent, "Relative PSNs and events over time", plot, rowsTopPx, rows.size());
        picture.drawTimeAxis(TITLE_PX);
        picture.drawPsns(plot, firstPsn);
        picture.drawRows(rows);
        picture.addLegend(plot);
    }

    private static double spanNs(PsnPlot plot) {
        return (double) plot.timesNs.getMax() - (double) plot.timesNs.getMin();
    }

    /** The ticks of a short stretch late in a capture count from a round time, so that they stay short. */
    private void drawTimeAxis(int topPx) {
        int unit = Math.min((String.valueOf(time.max() - time.min()).length() - 1) / 3, TIME_UNITS.size() - 1);
        long thousandUnitsNs = BigDecimal.TEN.pow(3 * unit + 3).longValue();
        long originNs = time.min() / thousandUnitsNs * thousandUnitsNs;
        for (long tickNs : time.ticks()) {
            svg.line(x(tickNs), topPx, x(tickNs), bottomPx + 3).addClass("grid");
            svg.text(x(tickNs), bottomPx + 16, decimal(tickNs - originNs, 3 * unit));
        }
        String since = originNs == 0 ? "the first frame" : decimal(originNs, 9) + " s";
        svg.text(WIDTH / 2, bottomPx + 33, "Time in " + TIME_UNITS.get(unit) + " after " + since)
                .addClass("axis");
    }

    private static String decimal(long value, int decimals) {
        return BigDecimal.valueOf(value, decimals).stripTrailingZeros().toPlainString();
    }

    private void drawPsns(PsnPlot plot, int firstPsn) {
        PlotAxis psns = PlotAxis.over(plot.relativePsns);
        Function<Long, Double> y = psn -> TITLE_PX + (1 - psns.shareOf(psn)) * PSNS_PX;
        int leftPx = LEFT_PX;
        for (long tick : psns.ticks()) {
            String label = String.format(Locale.ROOT, "%+,d", tick);
            svg.line(0, y.apply(tick), WIDTH, y.apply(tick)).addClass("grid");
            labelAtLeft(y.apply(tick), label);
            leftPx = Math.max(leftPx, LETTER_PX * label.length() + LABEL_GAP_PX);
        }
        svg.withMargins(leftPx, RIGHT_PX)
                .text(0, 14, "Relative PSN, counted from PSN " + firstPsn)
                .attr("dx", String.valueOf(-leftPx))
                .addClass("start axis");
        Function<Spot, String> dot = spot -> moveTo(spot, y.apply(spot.relativePsn())) + "h0";
        String size = plot.relativePsns.getCount() <= FEW_PACKETS ? "large dots" : "dots";
        // The rarer packets lie on top, and the resent ones on top of all.
        plot.packets.entrySet().stream()
                .sorted(Comparator.comparing(each -> each.getKey() == DrawnFrame.Role.RESENT
                        ? 0
                        : -each.getValue().frames()))
                .forEach(each -> path(each.getValue().all(), dot).addClass(size).addClass(classOf(each.getKey())));
        plot.events.forEach((event, spots) -> {
            if (RINGED.contains(event) && spots.all().size() > MAX_RINGS) {
                path(spots.all(), dot).addClass("dots").addClass(classOf(event));
            } else if (RINGED.contains(event)) {
                spots.all().forEach(spot -> drawRing(event, spot, y.apply(spot.relativePsn())));
            }
        });
    }

    private void drawRing(FrameEvent event, Spot spot, double y) {
        String more = spot.frames() > 1 ? ", and " + Cells.count(spot.frames() - 1) + " more here" : "";
        Svg.explain(
                svg.circle(x(spot.timeNs()), y, 4.5).addClass(classOf(event)),
                String.format(
                        Locale.ROOT,
                        "%s in frame %d, relative PSN %+d%s",
                        event.label(),
                        spot.firstFrame(),
                        spot.relativePsn(),
                        more));
    }

    private void drawRows(Map<FrameEvent, Spots> rows) {
        int topPx = rowsTopPx;
        for (Map.Entry<FrameEvent, Spots> row : rows.entrySet()) {
            double middlePx = topPx + ROW_PX / 2.0;
            svg.line(0, middlePx, WIDTH, middlePx).addClass("grid");
            labelAtLeft(middlePx, row.getKey().label());
            List<Spot> spots = row.getValue().all().stream()
                    .filter(spot -> spot.timeNs() >= time.min() && spot.timeNs() <= time.max())
                    .toList();
            path(spots, spot -> moveTo(spot, middlePx - 6) + "v12")
                    .addClass("events")
                    .addClass(classOf(row.getKey()));
            topPx += ROW_PX;
        }
    }

    private void labelAtLeft(double y, String text) {
        svg.text(0, y + 4, text).attr("dx", String.valueOf(-LABEL_GAP_PX)).addClass("end");
    }

    /** One path for all the spots is a tenth of the size of a shape for each. */
    private Element path(Collection<Spot> spots, Function<Spot, String> steps) {
        return svg.line(0, 0, 0, 0)
                .attr("d", spots.stream().map(steps).distinct().collect(Collectors.joining()));
    }

    private String moveTo(Spot spot, double y) {
        return "M" + Math.round(x(spot.timeNs())) + "," + Math.round(y);
    }

    private double x(long timeNs) {
        return WIDTH * time.shareOf(timeNs);
    }

    private void addLegend(PsnPlot plot) {
        Element legend = svg.caption("", List.of());
        plot.packets.forEach((role, spots) -> addKey(legend, role, classOf(role), spots));
        plot.events.forEach((event, spots) ->
                addKey(legend, event, event == FrameEvent.RESEND ? "start of a resend" : event.label(), spots));
    }

    private static void addKey(Element legend, Enum<?> kind, String label, Spots spots) {
        legend.appendElement("span")
                .addClass("key")
                .addClass(classOf(kind))
                .text(label + ": " + Cells.count(spots.frames()));
        legend.appendText(" ");
    }

    private static String classOf(Enum<?> kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
