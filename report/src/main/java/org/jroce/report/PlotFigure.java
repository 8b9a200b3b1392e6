package org.jroce.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/**
 * A plot as a page shows it; {@code plot.js} draws it. The figures inside an element of the class {@code plot-group}
 * zoom together, and those inside one of the class {@code plot-row} have the same axes.
 *
 * @param quantity the name of the upward axis
 * @param keepsPeaks whether steps are merged into their highest value, and not into their mean
 * @param styles one for each line of the plot
 */
public record PlotFigure(Plot plot, String quantity, boolean keepsPeaks, double warmupUs, List<LineStyle> styles) {
    /** The style sheet has the classes {@code line0} to {@code line9}. */
    public static final int COLOURS = 10;

    private static final MathContext DIGITS = new MathContext(4);

    /**
     * @param colour from {@link #COLOURS} on, the colours come again in dashed lines
     * @param isStrong whether it is drawn wider, and over the others
     * @param group its heading in the legend, or empty
     * @param note follows its name in the legend
     */
    public record LineStyle(int colour, boolean isStrong, String group, String note) {}

    /** Its lines take the colours in turn. */
    static PlotFigure of(Plot plot, double warmupUs) {
        List<LineStyle> styles = IntStream.range(0, plot.lines().size())
                .mapToObj(line -> new LineStyle(line, false, "", ""))
                .toList();
        return new PlotFigure(plot, styles.size() == 1 ? plot.lines().get(0).name() : "", false, warmupUs, styles);
    }

    public static String classOf(int colour) {
        return "line" + colour % COLOURS + (colour < COLOURS ? "" : " dashed");
    }

    /** Returns the figure. */
    public Element addTo(Element parent, String caption) {
        ObjectNode tree = Json.versioned()
                .put("quantity", quantity)
                .put("unit", plot.unit())
                .put("keeps_peaks", keepsPeaks)
                .put("start_us", plot.startUs())
                .put("step_us", plot.stepUs())
                .put("warmup_us", warmupUs);
        ArrayNode lines = tree.putArray("lines");
        for (int i = 0; i < styles.size(); i++) {
            LineStyle style = styles.get(i);
            ArrayNode values = lines.addObject()
                    .put("name", plot.lines().get(i).name())
                    .put("classes", classOf(style.colour))
                    .put("strong", style.isStrong)
                    .put("group", style.group)
                    .put("note", style.note)
                    .putArray("values");
            for (float value : plot.lines().get(i).values()) {
                values.add(Float.isFinite(value) ? new BigDecimal(value, DIGITS) : null);
            }
        }
        Element figure = parent.appendElement("figure").attr("data-plot", tree.toString());
        if (!caption.isEmpty()) {
            figure.appendElement("figcaption").text(caption);
        }
        return figure;
    }
}
