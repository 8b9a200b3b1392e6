package org.jroce.fabric.document;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Priorities and DSCPs as a switch's command line lists them: {@code 3}, {@code 3,4}, {@code 24-31} or {@code [3, 4]}.
 * A list that is a key becomes one key for each number as the document is read. So whatever changes the document later,
 * be it a case, a flag or one port's settings, wins over the list, and readers see only single numbers.
 */
public final class NumberLists {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,2})(?:\\h*(?:[-–]|\\.\\.)\\h*(\\d{1,2}))?");
    private static final Set<String> KEYED_BY_NUMBER = Set.of("queues", "dscp", "weights");

    private NumberLists() {}

    /** Reads a value such as {@code 3,4}, {@code 3-4} or {@code [0, 3-4]}, in rising order. */
    public static List<Integer> read(Entry entry, int max) {
        Set<Integer> all = new TreeSet<>();
        for (Entry item : entry.asList()) {
            List<Integer> numbers = numbersIn(item.text());
            if (numbers.isEmpty() || numbers.get(numbers.size() - 1) > max) {
                throw item.refuse("must be a whole number from 0 to " + max + ", or several such as 3,4 or 3-4, not "
                        + Entry.quote(item.text()));
            }
            all.addAll(numbers);
        }
        return List.copyOf(all);
    }

    /** The keys that a name stands for in the mapping with this path. Most names stand only for themselves. */
    static List<String> keysFor(String path, String name) {
        List<Integer> numbers = isKeyedByNumber(path) ? numbersIn(name) : List.of();
        return numbers.isEmpty()
                ? List.of(name)
                : numbers.stream().map(String::valueOf).toList();
    }

    /** Gives each number a key of its own. Where lists overlap, the shorter one wins, and then the later one. */
    static Map<String, Entry> spread(String path, Map<String, Entry> fields) {
        if (!isKeyedByNumber(path)) {
            return fields;
        }
        Map<String, Entry> spread = new LinkedHashMap<>();
        fields.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        field -> -keysFor(path, field.getKey()).size()))
                .forEach(field -> keysFor(path, field.getKey())
                        .forEach(key -> spread.merge(
                                key, field.getValue(), (wider, own) -> own.is("") ? wider : wider.mergedWith(own))));
        return spread;
    }

    private static boolean isKeyedByNumber(String path) {
        return KEYED_BY_NUMBER.contains(path.substring(path.lastIndexOf('.') + 1));
    }

    /** Empty if the text is no list of numbers. */
    private static List<Integer> numbersIn(String text) {
        Set<Integer> numbers = new TreeSet<>();
        for (String part : text.replaceAll("^[\\[\"']|[]\"']$", "").split(",", -1)) {
            Matcher range = RANGE.matcher(part.strip());
            if (!range.matches()) {
                return List.of();
            }
            int low = Integer.parseInt(range.group(1));
            int high = range.group(2) == null ? low : Integer.parseInt(range.group(2));
            if (low > high) {
                return List.of();
            }
            IntStream.rangeClosed(low, high).forEach(numbers::add);
        }
        return List.copyOf(numbers);
    }
}
