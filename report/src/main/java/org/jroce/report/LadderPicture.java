package org.jroce.report;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.core.units.Units;
import org.jsoup.nodes.Element;

/** Packets as arrows between two ends, with time going down. It is a list, so that labels wrap on a narrow screen. */
public final class LadderPicture {
    private static final List<String> UNITS = List.of("ns", "us", "ms", "s");

    private LadderPicture() {}

    /** Returns the figure, in which each arrow is an {@code li} that has its frame's number in {@code data-frame}. */
    public static Element addTo(Element section, String left, String right, List<LadderArrow> arrows) {
        Element figure = section.appendElement("figure").addClass("ladder");
        Element ends = figure.appendElement("div").addClass("ends");
        ends.appendElement("span").text(left);
        ends.appendElement("span").text(right);
        Element list = figure.appendElement("ol");
        List<String> times = timesOf(arrows);
        int widestTime = times.stream().mapToInt(String::length).max().orElse(0);
        figure.attr("style", "--time-letters: " + widestTime);
        for (int i = 0; i < arrows.size(); i++) {
            LadderArrow arrow = arrows.get(i);
            if (arrow.is(LadderArrow.Trait.AFTER_OMISSION)) {
                list.appendElement("li")
                        .addClass("omitted")
                        .appendElement("span")
                        .text("\u22ee "
                                + omission(i == 0 ? 1 : arrows.get(i - 1).frame() + 1, arrow.frame() - 1));
            }
            Element row = list.appendElement("li")
                    .attr("data-frame", String.valueOf(arrow.frame()))
                    .addClass(arrow.goesRight() ? "right" : "left");
            arrow.traits().forEach(trait -> row.addClass(trait.name().toLowerCase(Locale.ROOT)));
            Element when = row.appendElement("span").addClass("when");
            when.appendElement("span").text("#" + arrow.frame() + " ");
            when.appendElement("span").text(times.get(i) + " ");
            row.appendElement("span")
                    .addClass("arrow")
                    .attr("title", "From " + (arrow.goesRight() ? left : right))
                    .text(arrow.text());
        }
        return figure;
    }

    /** The packets of a GSO batch share a frame, so there may be no whole frame to name. */
    private static String omission(long firstFrame, long lastFrame) {
        if (firstFrame >= lastFrame) {
            return firstFrame == lastFrame ? "frame " + firstFrame + " not shown" : "packets not shown";
        }
        return "frames " + firstFrame + " to " + lastFrame + " not shown";
    }

    /** Late in a capture, the usual four digits no longer tell neighbours apart. Then all times get more. */
    private static List<String> timesOf(List<LadderArrow> arrows) {
        List<String> usual =
                arrows.stream().map(arrow -> Units.formatTime(arrow.timeNs())).toList();
        long distinctTimes = arrows.stream().map(LadderArrow::timeNs).distinct().count();
        if (usual.stream().distinct().count() == distinctTimes) {
            return usual;
        }
        Map<Integer, Integer> decimalsByUnit = arrows.stream()
                .collect(Collectors.toMap(
                        LadderPicture::unitOf,
                        arrow -> Math.max(
                                0, inItsUnit(arrow).stripTrailingZeros().scale()),
                        Math::max));
        return arrows.stream()
                .map(arrow -> inItsUnit(arrow)
                                .setScale(requireNonNull(decimalsByUnit.get(unitOf(arrow))), RoundingMode.UNNECESSARY)
                                .toPlainString()
                        + " " + UNITS.get(unitOf(arrow)))
                .toList();
    }

    private static int unitOf(LadderArrow arrow) {
        return Math.min(
                UNITS.size() - 1, (String.valueOf(Math.abs(arrow.timeNs())).length() - 1) / 3);
    }

    private static BigDecimal inItsUnit(LadderArrow arrow) {
        return BigDecimal.valueOf(arrow.timeNs(), 3 * unitOf(arrow));
    }
}
