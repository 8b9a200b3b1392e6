package org.jroce.learn;

import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * Something that a student may change in a lesson. It has few values, so that every run is short and makes sense.
 *
 * @param usual the value that the lesson's text describes
 */
public record LessonParameter(String name, String label, String usual, List<String> values) {
    public static final LessonParameter DELAY = of("delay", "Delay from A to B", "2us", "1us 2us 5us 20us");
    public static final LessonParameter MTU = of("mtu", "Path MTU", "1024", "256 512 1024 2048 4096");
    public static final LessonParameter TIMEOUT = of("timeout", "ACK timeout, as a code", "8", "3 5 8 14");

    /** @param values with spaces between them */
    public static LessonParameter of(String name, String label, String usual, String values) {
        return new LessonParameter(name, label, usual, List.of(StringUtils.split(values)));
    }
}
