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

    public static void addTo(Element section, String left, String right, List<LadderArrow> arrows) {
        long omissions = arrows.stream().filter(LadderArrow::followsOmission).count();
        double height = TOP + ROW * (arrows.size() + omissions);
        Svg svg = new Svg(section, "ladder", "The packets in order", WIDTH, height);
        svg.text(LEFT, 14, left);
        svg.text(RIGHT, 14, right);
        svg.line(LEFT, 20, LEFT, height);
        svg.line(RIGHT, 20, RIGHT, height);
        double y = TOP;
        for (LadderArrow arrow : arrows) {
            if (arrow.followsOmission()) {
                svg.text((LEFT + RIGHT) / 2, y, "\u22ee");
                y += ROW;
            }
            double back = arrow.goesRight() ? -1 : 1;
            double tip = (arrow.goesRight() ? RIGHT : LEFT) + (arrow.isLost() ? 24 * back : 0);
            double barb = tip + 9 * back;
            double crossing = arrow.isLost() ? 4 : 0; // A lost packet ends in a cross, short of the far end.
            List<Element> shapes = List.of(
                    svg.line(arrow.goesRight() ? LEFT : RIGHT, y, tip + crossing * back, y),
                    svg.line(barb, y - 4, tip, y + crossing),
                    svg.line(barb, y + 4, tip, y - crossing),
                    svg.text((LEFT + RIGHT) / 2, y - 4, arrow.text()));
            shapes.forEach(shape -> shape.addClass(arrow.standsOut() ? "trouble" : "plain")
                    .attr("data-frame", String.valueOf(arrow.frame())));
            svg.text(LEFT - 115, y + 4, "#" + arrow.frame());
            svg.text(LEFT - 42, y + 4, String.format(Locale.ROOT, "%.4f ms", arrow.timeNs() / 1e6));
            y += ROW;
        }
    }
}
