package org.jroce.fabric.site;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jroce.fabric.document.Entry;

/** What a translation left out or had to choose. Each caveat is one line, so it can follow a {@code #} in any file. */
final class Caveats {
    private static final int LONGEST_LINE = 1000;
    private static final int MOST_NAMES_LISTED = 4;

    private final Set<String> lines = new LinkedHashSet<>();

    void add(String text) {
        lines.add(Entry.printable(text, LONGEST_LINE));
    }

    void addAll(Caveats others) {
        lines.addAll(others.lines);
    }

    List<String> lines() {
        return List.copyOf(lines);
    }

    String asComments() {
        return lines.stream().map(line -> "# - " + line + "\n").collect(Collectors.joining());
    }

    /** Such as {@code a, b, c, d and 9 more}. */
    static String some(Collection<?> names) {
        return names.stream().limit(MOST_NAMES_LISTED).map(String::valueOf).collect(Collectors.joining(", "))
                + (names.size() > MOST_NAMES_LISTED ? " and " + (names.size() - MOST_NAMES_LISTED) + " more" : "");
    }
}
