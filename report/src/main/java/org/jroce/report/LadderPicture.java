package org.jroce.report;

import java.util.List;
import java.util.Locale;
import org.jsoup.nodes.Element;

/** Packets as arrows between two ends, with time going down. */
public final class LadderPicture {
    private static final double WIDTH = 580;
    private static final double LEFT = 150;
    private static final double RIGHT = 500;
    private static final double ROW = 22;
    private static final double TOP = 40;

    private LadderPicture() {}

    public static void addTo(Element section, String left, String right, List<Rung> rungs) {
        double height = TOP
                + ROW
                        * (rungs.size()
                                + rungs.stream().filter(Rung::followsOmission).count());
        Svg svg = new Svg(section.appendElement("figure").addClass("ladder"), "The packets in order", WIDTH, height);
        svg.text(LEFT, 14, left);
        svg.text(RIGHT, 14, right);
        svg.line(LEFT, 20, LEFT, height);
        svg.line(RIGHT, 20, RIGHT, height);
        double y = TOP;
        for (Rung rung : rungs) {
            if (rung.followsOmission()) {
                svg.text((LEFT + RIGHT) / 2, y, "\u22ee");
                y += ROW;
            }
            double back = rung.goesRight() ? -1 : 1;
            double tip = (rung.goesRight() ? RIGHT : LEFT) + (rung.isLost() ? 24 * back : 0);
            double barb = tip + 9 * back;
            double crossing = rung.isLost() ? 4 : 0; // A lost packet ends in a cross, short of the far end.
            List<Element> shapes = List.of(
                    svg.line(rung.goesRight() ? LEFT : RIGHT, y, tip + crossing * back, y),
                    svg.line(barb, y - 4, tip, y + crossing),
                    svg.line(barb, y + 4, tip, y - crossing),
                    svg.text((LEFT + RIGHT) / 2, y - 4, rung.text()));
            shapes.forEach(shape -> shape.addClass(rung.standsOut() ? "trouble" : "plain")
                    .attr("data-frame", String.valueOf(rung.frame())));
            svg.text(LEFT - 115, y + 4, "#" + rung.frame());
            svg.text(LEFT - 42, y + 4, String.format(Locale.ROOT, "%.4f ms", rung.timeNs() / 1e6));
            y += ROW;
        }
    }
}
