package org.jroce.fabric.site;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import org.jroce.fabric.document.Entry;

/**
 * One entry of a SONiC table. An entry that is missing has no fields.
 *
 * @param key as its file has it, so that the entry of one queue may be named {@code Ethernet0|3-4}
 */
record SonicRow(String file, String table, String key, Map<String, String> fields) {
    static final SonicRow NONE = new SonicRow("", "", "", Map.of());

    private static final long MAX_BYTES = 1L << 48;

    boolean exists() {
        return !table.isEmpty();
    }

    /** Empty if the field is missing. */
    String text(String field) {
        return fields.getOrDefault(field, "");
    }

    boolean has(String field) {
        return !text(field).isEmpty();
    }

    /** The name that a field refers to, from {@code name} or the older {@code [TABLE|name]}. Empty for none. */
    String reference(String field) {
        String name = text(field).replaceFirst("^\\[(?:\\w+[|:])?(.*)]$", "$1");
        return name.equals("NULL") ? "" : name;
    }

    long number(String field, long min, long max) {
        String text = text(field);
        if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw refuse(field + " must be a whole number from " + min + " to " + max + ", not " + Entry.quote(text));
        }
        return Long.parseLong(text);
    }

    long numberOr(String field, long min, long max, long otherwise) {
        return has(field) ? number(field, min, max) : otherwise;
    }

    /** 0 if the field is missing. */
    long bytes(String field) {
        return numberOr(field, 0, MAX_BYTES, 0);
    }

    /** For a row that is a map between small numbers. */
    int mapped(int from, int otherwise) {
        return (int) numberOr(String.valueOf(from), 0, 255, otherwise);
    }

    NavigableSet<Integer> priorities(String field) {
        return SiteText.numbers(text(field))
                .filter(numbers -> SiteText.priorities().containsAll(numbers))
                .orElseThrow(() -> refuse(field + " must list priorities, as in 3,4, not " + Entry.quote(text(field))));
    }

    /** As {@code config load} does, the other's fields are added to these. */
    SonicRow updatedBy(SonicRow other) {
        Map<String, String> both = new LinkedHashMap<>(fields);
        both.putAll(other.fields);
        return new SonicRow(other.file, other.table, other.key, both);
    }

    IllegalArgumentException refuse(String problem) {
        return new IllegalArgumentException(Entry.printable(file + ": " + this + ": " + problem, 1000));
    }

    @Override
    public String toString() {
        return table + "|" + key;
    }
}
