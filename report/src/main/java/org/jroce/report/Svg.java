package org.jroce.report;

import java.util.List;
import java.util.Locale;
import org.jsoup.nodes.Element;

/**
 * A drawing inside the page. It takes the page's width, but its text and its dots keep their size. So x is a share of
 * the width that the constructor names, and y is in pixels. Lines lie behind all other shapes.
 */
public final class Svg {
    private final Element figure;
    private final Element root;
    private final Element lines;
    private final double width;

    /** Adds a figure of this CSS class to the section. */
    public Svg(Element section, String cssClass, String description, double width, double heightPx) {
        this.width = width;
        this.figure = section.appendElement("figure").addClass(cssClass);
        this.root = figure.appendElement("svg")
                .attr("height", number(heightPx))
                .attr("role", "img")
                .attr("aria-label", description);
        this.lines = root.appendElement("svg")
                .attr("viewBox", "0 0 " + number(width) + " " + number(heightPx))
                .attr("preserveAspectRatio", "none");
    }

    /** Keeps room beside the drawing for labels, which get there with the attribute {@code dx}. */
    public Svg withMargins(int leftPx, int rightPx) {
        root.attr("style", "--left: " + leftPx + "px; --right: " + rightPx + "px");
        return this;
    }

    /** Puts a caption above the drawing. */
    public Svg titled(String text) {
        figure.prependElement("figcaption").text(text);
        return this;
    }

    public Element line(double x1, double y1, double x2, double y2) {
        return path("M" + point(x1, y1) + "L" + point(x2, y2));
    }

    /** It bends upwards, round what lies between its ends. */
    public Element arc(double x1, double x2, double y, double rise) {
        return path("M" + point(x1, y) + "Q" + point((x1 + x2) / 2, y - 2 * rise) + " " + point(x2, y));
    }

    /** A line that keeps each height until the next x, and the last one until the right edge. */
    public Element steps(double[] xs, double[] ys) {
        StringBuilder steps = new StringBuilder("M" + point(xs[0], ys[0]));
        for (int i = 1; i < xs.length; i++) {
            steps.append("H" + number(xs[i]) + "V" + number(ys[i]));
        }
        return path(steps + "H" + number(width));
    }

    public Element circle(double x, double y, double radiusPx) {
        return root.appendElement("circle")
                .attr("cx", share(x))
                .attr("cy", number(y))
                .attr("r", number(radiusPx));
    }

    /** A box round this centre. */
    public Element box(double x, double y, double boxWidth, double heightPx) {
        return root.appendElement("rect")
                .attr("x", share(x - boxWidth / 2))
                .attr("y", number(y - heightPx / 2))
                .attr("width", share(boxWidth))
                .attr("height", number(heightPx));
    }

    /** It is centred, unless it is given the class {@code start} or {@code end}. */
    public Element text(double x, double y, String text) {
        return root.appendElement("text")
                .attr("x", share(x))
                .attr("y", number(y))
                .text(text);
    }

    /** Adds a tooltip to the shape. */
    public static void explain(Element shape, String text) {
        shape.appendElement("title").appendText(text);
    }

    /** @param legend the CSS classes whose colours the caption explains */
    public Element caption(String text, List<String> legend) {
        Element caption = figure.appendElement(figure.select("figcaption").isEmpty() ? "figcaption" : "p")
                .addClass("note")
                .text(text);
        legend.forEach(name -> caption.appendText(" ")
                .appendElement("span")
                .addClass("key")
                .addClass(name)
                .text(name));
        return caption;
    }

    private Element path(String steps) {
        return lines.appendElement("path").attr("d", steps);
    }

    private String share(double x) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * x / width);
    }

    private static String point(double x, double y) {
        return number(x) + "," + number(y);
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, "%.1f", value);
    }
}
