package org.jroce.fabric.document;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * One node of a YAML document: a value, a list or a mapping. Immutable.
 *
 * @param origin such as {@code incast.yaml:7}
 * @param key the path from the root, such as {@code traffic.0.size}
 * @param scalar null for a list or a mapping
 * @param items null unless it is a list
 * @param folder that of its file, from which a relative path in its value starts
 */
public record Entry(
        String origin,
        String key,
        @Nullable String scalar,
        @Nullable List<Entry> items,
        Map<String, Entry> fields,
        Path folder) {
    /** Free text, which any mapping may have. Only that of the whole document is kept. */
    public static final String DESCRIPTION = "description";

    private static final int LONGEST_QUOTE = 60;
    private static final int MOST_CHOICES_LISTED = 24;

    /** An entry that is from no file, or holds no path. */
    public Entry(
            String origin,
            String key,
            @Nullable String scalar,
            @Nullable List<Entry> items,
            Map<String, Entry> fields) {
        this(origin, key, scalar, items, fields, Path.of(""));
    }

    public static Entry emptyMapping(String origin, String key) {
        return new Entry(origin, key, null, null, Map.of());
    }

    public boolean isMapping() {
        return scalar == null && items == null;
    }

    public String text() {
        if (scalar == null) {
            throw refuse("needs one value here, not " + (items == null ? "keys" : "a list"));
        }
        if (scalar.isEmpty()) {
            throw refuse("has no value");
        }
        return scalar;
    }

    /** Whether it is one of these words, in any case. */
    public boolean is(String... words) {
        return Stream.of(words).anyMatch(word -> word.equalsIgnoreCase(scalar));
    }

    /** A single value counts as a list of one, and an empty value as an empty list. */
    public List<Entry> asList() {
        return items != null ? items : is("") ? List.of() : List.of(this);
    }

    public Map<String, Entry> asMapping() {
        if (!isMapping() && !is("")) {
            throw refuse("needs keys with values here, as in {name: value}, not "
                    + (scalar == null ? "a list" : quote(scalar)));
        }
        return fields;
    }

    /** Throws if the mapping has a key that is not one of these. */
    public Entry allowing(List<String> keys) {
        asMapping().forEach((name, field) -> {
            if (!keys.contains(name)) {
                throw field.refuse("unknown key" + hintFor(name, field) + choices(name, keys));
            }
        });
        return this;
    }

    private static String hintFor(String name, Entry field) {
        if (!field.is("")) {
            return "";
        }
        return name.contains(":") || name.contains("=")
                ? " (write key: value, with a space after the colon)"
                : " (inside { } a comma ends a value: write a list as [1, 2], and a fraction as 1.5)";
    }

    public Optional<Entry> find(String name) {
        return Optional.ofNullable(asMapping().get(name));
    }

    public boolean has(String name) {
        return asMapping().containsKey(name);
    }

    /** Reads the value of an optional key, or returns the default if the key is missing. */
    public <T> T read(String name, Function<Entry, T> reader, T otherwise) {
        return find(name).map(reader).orElse(otherwise);
    }

    public Entry get(String name) {
        return find(name).orElseThrow(() -> refuse("lacks the key '" + name + "'"));
    }

    /** Returns the items under an optional key. */
    public List<Entry> listOf(String name) {
        return read(name, Entry::asList, List.of());
    }

    /** Returns an empty mapping if the key is missing. */
    public Entry section(String name) {
        return find(name).orElseGet(() -> emptyMapping(origin, keyOf(name)));
    }

    /** Merges two mappings at every depth. Where both have a key, the other's value is taken. */
    public Entry mergedWith(Entry other) {
        if (!isMapping() || !other.isMapping()) {
            return other;
        }
        Map<String, Entry> merged = new LinkedHashMap<>(fields);
        other.fields.forEach((name, field) -> merged.merge(name, field, Entry::mergedWith));
        return new Entry(other.origin, other.key, null, null, merged);
    }

    public Entry without(String... names) {
        Map<String, Entry> rest = new LinkedHashMap<>(asMapping());
        rest.keySet().removeAll(List.of(names));
        return new Entry(origin, key, null, null, rest);
    }

    /** Replaces or adds what a path such as {@code traffic.0.size} or {@code traffic[0].size} leads to. */
    public Entry with(String path, Entry value) {
        List<String> steps =
                List.of(path.strip().replaceAll("\\.?\\[(\\d[-\\d, ]*)]", ".$1").split("\\.", -1));
        if (steps.contains("") || steps.size() > YamlReader.MAX_DEPTH) {
            throw value.refuse(quote(path) + " is not a key such as switch.buffer or traffic.0.size");
        }
        return value.isDescription(path) ? this : with(steps, value);
    }

    /** Whether it is a description, under this name or path. A case may have that name too, but then it has keys. */
    public boolean isDescription(String path) {
        return ("." + path).endsWith("." + DESCRIPTION) && scalar != null;
    }

    private Entry with(List<String> steps, Entry value) {
        if (steps.isEmpty()) {
            return value.movedTo(key);
        }
        String step = steps.get(0);
        List<String> rest = steps.subList(1, steps.size());
        Entry blank = emptyMapping(value.origin, keyOf(step));
        if (items == null) {
            Map<String, Entry> changed = new LinkedHashMap<>(fields);
            for (String name : NumberLists.keysFor(key, step)) {
                changed.put(name, fields.getOrDefault(name, blank).with(rest, value));
            }
            return new Entry(origin, key, null, null, changed);
        }
        int index = step.matches("\\d{1,6}") ? Integer.parseInt(step) : Integer.MAX_VALUE;
        if (index > items.size()) {
            throw blank.refuse(key + " is a list of " + items.size() + ", which are numbered from 0");
        }
        List<Entry> changed = new ArrayList<>(items);
        if (index == items.size()) {
            changed.add(blank);
        }
        changed.set(index, changed.get(index).with(rest, value));
        return new Entry(origin, key, null, changed, Map.of());
    }

    private Entry movedTo(String newKey) {
        Map<String, Entry> movedFields = new LinkedHashMap<>();
        fields.forEach((name, field) -> movedFields.put(name, field.movedTo(newKey + "." + name)));
        List<Entry> own = items;
        List<Entry> movedItems = own == null
                ? null
                : IntStream.range(0, own.size())
                        .mapToObj(i -> own.get(i).movedTo(newKey + "." + i))
                        .toList();
        return new Entry(origin, newKey, scalar, movedItems, NumberLists.spread(newKey, movedFields), folder);
    }

    private String keyOf(String name) {
        return key.isEmpty() ? name : key + "." + name;
    }

    public ScenarioError refuse(String problem) {
        return new ScenarioError(describe(problem));
    }

    public ScenarioError conflict(String problem) {
        return new ScenarioError(describe(problem), true);
    }

    private String describe(String problem) {
        return origin + ": " + (key.isEmpty() ? "the scenario " : printable(key, 4 * LONGEST_QUOTE) + ": ") + problem;
    }

    /** Returns the end of an error message: the most similar allowed word, if there is one, and then all of them. */
    public static String choices(String given, Collection<String> allowed) {
        String wanted = StringUtils.left(given, LONGEST_QUOTE).toLowerCase(Locale.ROOT);
        ToIntFunction<String> distance =
                word -> wanted.length() > 2 && (word.startsWith(wanted) || wanted.startsWith(word + "_"))
                        ? 1
                        : new DamerauLevenshteinDistance().apply(wanted, word.toLowerCase(Locale.ROOT));
        String nearest = allowed.stream()
                .min(Comparator.comparingInt(distance))
                .filter(word -> distance.applyAsInt(word) <= Math.max(wanted.length(), word.length()) / 2)
                .map(word -> "; did you mean '" + word + "'?")
                .orElse(".");
        return nearest + " Allowed: "
                + allowed.stream().limit(MOST_CHOICES_LISTED).collect(Collectors.joining(", "))
                + (allowed.size() > MOST_CHOICES_LISTED ? ", ..." : "");
    }

    public static String quote(String text) {
        return "'" + printable(text, LONGEST_QUOTE) + "'";
    }

    /** Writes invisible characters as code points, which also keeps escape sequences from reaching a terminal. */
    public static String printable(String text, int longest) {
        return Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}&&[^ ]]")
                .matcher(StringUtils.abbreviate(text, longest))
                .replaceAll(found -> String.format("<U+%04X>", found.group().codePointAt(0)));
    }

    /** Returns the entry as one line of YAML. */
    @Override
    public String toString() {
        if (scalar != null) {
            return scalar;
        }
        return items != null
                ? items.toString()
                : fields.entrySet().stream()
                        .map(field -> field.getKey() + ": " + field.getValue())
                        .collect(Collectors.joining(", ", "{", "}"));
    }
}
