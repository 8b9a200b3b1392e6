package org.jroce.fabric.site;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** Tables for SONiC's {@code config load}, as they are being written. */
final class SonicFragment {
    private final boolean hasOldReferences;
    private final Map<String, Map<String, Map<String, String>>> tables = new TreeMap<>();

    SonicFragment(boolean hasOldReferences) {
        this.hasOldReferences = hasOldReferences;
    }

    Map<String, Map<String, String>> table(String name) {
        return tables.computeIfAbsent(name, key -> new LinkedHashMap<>());
    }

    void put(String table, String key, Map<String, String> fields) {
        if (!fields.isEmpty()) {
            table(table)
                    .computeIfAbsent(key, name -> new TreeMap<>(SonicFragment::inOrder))
                    .putAll(fields);
        }
    }

    /** Numbers come in their own order, and so do ports. */
    private static int inOrder(String one, String other) {
        Function<String, String> stem = name -> StringUtils.stripEnd(name, "0123456789");
        return Comparator.comparing(stem)
                .thenComparingInt(String::length)
                .thenComparing(Comparator.naturalOrder())
                .compare(one, other);
    }

    /** Adds a row that others refer to, under this name unless a different row has it. Returns the reference. */
    String define(String table, String name, Map<String, String> fields) {
        String free = name;
        for (int copy = 2; !table(table).getOrDefault(free, fields).equals(fields); copy++) {
            free = name + "_" + copy;
        }
        put(table, free, fields);
        return reference(table, free);
    }

    String reference(String table, String name) {
        return hasOldReferences ? "[" + table + "|" + name + "]" : name;
    }

    String json() {
        DefaultPrettyPrinter printer = new DefaultPrettyPrinter(
                        Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER))
                .withObjectIndenter(new DefaultIndenter("    ", "\n"));
        try {
            return new ObjectMapper().writer(printer).writeValueAsString(tables) + "\n";
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
