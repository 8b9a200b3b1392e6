package org.jroce.learn;

import java.util.Map;
import java.util.TreeMap;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Units;
import org.jroce.fabric.switching.Ecn;
import org.jroce.learn.room.SwitchSetup;
import org.jspecify.annotations.Nullable;

/**
 * What a student has changed in a lesson. The same choices always give the same run.
 *
 * @param actions by the number of the frame
 * @param values by the name of the parameter, for those that are not at their usual value
 */
public record StudentChoices(Map<Integer, Action> actions, Map<String, String> values) {
    public static final StudentChoices NONE = new StudentChoices(Map.of(), Map.of());

    public StudentChoices withActions(Map<Integer, Action> others) {
        return new StudentChoices(new TreeMap<>(others), values);
    }

    public String text(LessonParameter parameter) {
        return values.getOrDefault(parameter.name(), parameter.usual());
    }

    public int count(LessonParameter parameter) {
        return Integer.parseInt(text(parameter));
    }

    public int bytes(LessonParameter parameter) {
        return (int) Units.parseBytes(text(parameter));
    }

    public long timeNs(LessonParameter parameter) {
        return Units.parseTimeNs(text(parameter));
    }

    public double rateBps(LessonParameter parameter) {
        return Units.parseRateBps(text(parameter));
    }

    /** For a threshold that may be {@code off}. */
    public @Nullable Ecn marking(LessonParameter parameter) {
        return text(parameter).equals("off") ? null : SwitchSetup.markingAbove(bytes(parameter));
    }
}
