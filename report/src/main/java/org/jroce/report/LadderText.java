package org.jroce.report;

import java.util.List;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Units;

/** A ladder diagram for a terminal of 80 columns. */
public final class LadderText {
    private static final int ARROW_WIDTH = 62;
    private static final String MARGIN = " ".repeat(11);

    private LadderText() {}

    public static String of(String left, String right, List<LadderArrow> arrows) {
        StringJoiner text =
                new StringJoiner("\n").add(MARGIN + left + StringUtils.leftPad(right, ARROW_WIDTH + 4 - left.length()));
        long lastNumber = 0;
        for (LadderArrow arrow : arrows) {
            if (arrow.is(LadderArrow.Trait.AFTER_OMISSION)) {
                String omitted = (arrow.frame() - lastNumber - 1) + " not shown";
                text.add(MARGIN + ":" + StringUtils.center(omitted, ARROW_WIDTH + 2) + ":");
            }
            lastNumber = arrow.frame();
            String stroke = arrow.is(LadderArrow.Trait.RESENT) ? "=" : "-";
            String label = " " + StringUtils.abbreviate(arrow.text(), ARROW_WIDTH - 4) + " ";
            boolean isHalf = arrow.is(LadderArrow.Trait.FROM_SWITCH);
            String shaft = StringUtils.center(label, isHalf ? ARROW_WIDTH / 2 : ARROW_WIDTH, stroke);
            String tip = arrow.is(LadderArrow.Trait.LOST) ? "x" : arrow.goesRight() ? ">" : "<";
            String drawn = arrow.goesRight() ? stroke + shaft + tip : tip + shaft + (isHalf ? "S" : stroke);
            text.add(String.format("%10s |%-" + (ARROW_WIDTH + 2) + "s|", Units.formatTime(arrow.timeNs()), drawn));
        }
        return text.toString();
    }
}
