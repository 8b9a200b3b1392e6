package org.jroce.report;

import java.util.List;
import java.util.Locale;
import org.jroce.core.units.Units;
import org.jsoup.nodes.Element;

/** Packets as arrows between two ends, with time going down. It is a list, so that labels wrap on a narrow screen. */
public final class LadderPicture {
    private LadderPicture() {}

    /** Returns the figure, in which each arrow is an {@code li} that has its frame's number in {@code data-frame}. */
    public static Element addTo(Element section, String left, String right, List<LadderArrow> arrows) {
        Element figure = section.appendElement("figure").addClass("ladder");
        Element ends = figure.appendElement("div").addClass("ends");
        ends.appendElement("span").text(left);
        ends.appendElement("span").text(right);
        Element list = figure.appendElement("ol");
        for (LadderArrow arrow : arrows) {
            if (arrow.is(LadderArrow.Trait.AFTER_OMISSION)) {
                list.appendElement("li")
                        .addClass("omitted")
                        .appendElement("span")
                        .text("\u22ee");
            }
            Element row = list.appendElement("li")
                    .attr("data-frame", String.valueOf(arrow.frame()))
                    .addClass(arrow.goesRight() ? "right" : "left");
            arrow.traits().forEach(trait -> row.addClass(trait.name().toLowerCase(Locale.ROOT)));
            Element when = row.appendElement("span").addClass("when");
            when.appendElement("span").text("#" + arrow.frame() + " ");
            when.appendElement("span").text(Units.formatTime(arrow.timeNs()) + " ");
            row.appendElement("span")
                    .addClass("arrow")
                    .attr("title", "From " + (arrow.goesRight() ? left : right))
                    .text(arrow.text());
        }
        return figure;
    }
}
