package org.jroce.fabric.document;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads a document whose tabs the YAML parser refuses, as it looked in its writer's editor. That editor's tab width is
 * unknown, so the usual ones are tried, and all that give a document must give the same one.
 */
final class Tabs {
    private static final List<Integer> WIDTHS = List.of(8, 4, 2);

    private Tabs() {}

    static Entry read(String source, String text, Function<String, Entry> parser) {
        List<Entry> readings = new ArrayList<>();
        List<ScenarioError> errors = new ArrayList<>();
        for (int width : WIDTHS) {
            try {
                readings.add(parser.apply(expand(text, width)));
            } catch (ScenarioError e) {
                errors.add(e);
            }
        }
        if (readings.stream().map(Tabs::meaningOf).distinct().count() > 1) {
            throw new ScenarioError(source + ":" + firstLineIndentedByTab(text)
                    + ": this line is indented with a tab and others with spaces, so what belongs to what depends on"
                    + " the width of a tab. Indent with spaces");
        }
        if (readings.isEmpty()) {
            int line = firstLineIndentedByTab(text);
            throw line == 0
                    ? errors.get(0)
                    : new ScenarioError(errors.get(0).getMessage() + ". The cause may be the tab that indents line "
                            + line + ": indent with spaces");
        }
        return readings.get(0);
    }

    private static String meaningOf(Entry document) {
        return StringUtils.normalizeSpace(document.toString());
    }

    /** 0 if there is none. What follows a list's dash is indented too. */
    private static int firstLineIndentedByTab(String text) {
        List<String> lines = text.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).matches("[ -]*+\\t\\s*+[^#].*")) {
                return i + 1;
            }
        }
        return 0;
    }

    private static String expand(String text, int width) {
        StringBuilder expanded = new StringBuilder();
        int lineStart = 0;
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next == '\t') {
                expanded.append(" ".repeat(width - (expanded.length() - lineStart) % width));
            } else {
                expanded.append(next);
                lineStart = next == '\n' || next == '\r' ? expanded.length() : lineStart;
            }
        }
        return expanded.toString();
    }
}
