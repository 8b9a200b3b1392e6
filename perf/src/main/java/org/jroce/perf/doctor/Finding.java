package org.jroce.perf.doctor;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * The outcome of one check.
 *
 * @param fixes what the user can do about it. jroce never does it for them
 */
public record Finding(String check, Grade grade, String text, List<String> fixes) {
    /** How bad it is. */
    public enum Grade {
        OK,
        /** It may work all the same. */
        WARN,
        FAIL
    }

    static Finding ok(String check, String text) {
        return new Finding(check, Grade.OK, text, List.of());
    }

    static Finding warn(String check, String text, String... fixes) {
        return new Finding(check, Grade.WARN, text, List.of(fixes));
    }

    static Finding fail(String check, String text, String... fixes) {
        return new Finding(check, Grade.FAIL, text, List.of(fixes));
    }

    @Override
    public String toString() {
        return String.format(
                        "%-5s %-10s %s",
                        grade == Grade.FAIL ? grade : grade.name().toLowerCase(Locale.ROOT), check, text)
                + fixes.stream()
                        .map(fix -> "\n" + " ".repeat(17) + "fix: " + fix)
                        .collect(Collectors.joining());
    }
}
