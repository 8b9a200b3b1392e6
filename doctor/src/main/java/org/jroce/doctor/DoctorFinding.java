package org.jroce.doctor;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * The outcome of one check.
 *
 * @param fixes what the user can do about the problem. jroce never changes the host itself
 */
public record DoctorFinding(String check, Grade grade, String text, List<String> fixes) {
    /** How bad it is. */
    public enum Grade {
        OK,
        /** Nothing is wrong, but a faster path is closed. */
        NOTE,
        /** RoCE may still work. */
        WARN,
        FAIL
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
