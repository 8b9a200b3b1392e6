package org.jroce.report;

import java.util.StringJoiner;
import org.apache.commons.text.WordUtils;

/** Lines, tables and bullet points for a terminal. */
public final class TerminalText {
    private static final int WIDTH = 110;

    private final StringJoiner text = new StringJoiner("\n");

    public TerminalText add(String line) {
        text.add(line);
        return this;
    }

    /** A table without rows is left out. */
    public void add(Table<?> table) {
        if (!table.isEmpty()) {
            text.add("");
            table.lines().forEach(line -> text.add("  " + line));
        }
    }

    public void addPoint(String sentence) {
        text.add("* " + WordUtils.wrap(sentence, WIDTH, "\n  ", false));
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
