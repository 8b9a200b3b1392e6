package org.jroce.core.fault;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** From one number to another, both included. */
record Range(long low, long high) {
    static final Range ALL = new Range(Long.MIN_VALUE, Long.MAX_VALUE);

    private static final Pattern FORM = Pattern.compile("(\\d{1,15})(-(\\d{1,15})?)?");

    /** From {@code 5}, {@code 5-9}, {@code 5-} or {@code all}. */
    static Range parse(String text, long min) {
        Matcher parts = FORM.matcher(text.equals("all") ? min + "-" : text);
        if (parts.matches()) {
            long low = Long.parseLong(parts.group(1));
            long high = parts.group(2) == null
                    ? low
                    : parts.group(3) == null ? Long.MAX_VALUE : Long.parseLong(parts.group(3));
            if (low >= min && low <= high) {
                return new Range(low, high);
            }
        }
        throw new IllegalArgumentException(
                "'" + text + "' is not a number from " + min + " up, a range such as 5-9 or 5-, or all");
    }

    boolean contains(long number) {
        return low <= number && number <= high;
    }
}
