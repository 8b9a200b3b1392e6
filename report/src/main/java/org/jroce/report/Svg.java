package org.jroce.report;

import java.util.List;
import java.util.Locale;
import org.jsoup.nodes.Element;

/** A drawing inside the page. */
public final class Svg {
    private final Element figure;
    private final Element root;

    /** Adds a figure of this CSS class to the section. */
    public Svg(Element section, String cssClass, String description, double width, double height) {
        this.figure = section.appendElement("figure").addClass(cssClass);
        this.root = figure.appendElement("svg")
                .attr("viewBox", "0 0 " + number(width) + " " + number(height))
                .attr("role", "img")
                .attr("aria-label", description);
    }

    public Element line(double x1, double y1, double x2, double y2) {
        return path("M" + point(x1, y1) + "L" + point(x2, y2));
    }

    /** It bends upwards, round what lies between its ends. */
    public Element arc(double x1, double x2, double y, double rise) {
        return path("M" + point(x1, y) + "Q" + point((x1 + x2) / 2, y - 2 * rise) + " " + point(x2, y));
    }

    public Element circle(double x, double y, double radius) {
        return root.appendElement("circle")
                .attr("cx", number(x))
                .attr("cy", number(y))
                .attr("r", number(radius));
    }

    public Element box(double x, double y, double width, double height) {
        return root.appendElement("rect")
                .attr("x", number(x - width / 2))
                .attr("y", number(y - height / 2))
                .attr("width", number(width))
                .attr("height", number(height));
    }

    public Element text(double x, double y, String text) {
        return root.appendElement("text")
                .attr("x", number(x))
                .attr("y", number(y))
                .text(text);
    }

    /** Adds a tooltip to the shape. */
    public static void explain(Element shape, String text) {
        shape.appendElement("title").appendText(text);
    }

    /** @param legend the CSS classes whose colours the caption explains */
    public Element caption(String text, List<String> legend) {
        Element caption = figure.appendElement("figcaption").addClass("note").text(text);
        legend.forEach(name -> caption.appendElement("span").addClass(name).text(name));
        return caption;
    }

    private Element path(String steps) {
        return root.appendElement("path").attr("d", steps);
    }

    private static String point(double x, double y) {
        return number(x) + "," + number(y);
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, "%.1f", value);
    }
}
