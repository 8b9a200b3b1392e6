package org.jroce.fabric.site;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.wire.TrafficClass;

/** Numbers as scenarios and SONiC write them. */
final class SiteText {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,2})(?:\\h*-\\h*(\\d{1,2}))?");

    private SiteText() {}

    /** Reads {@code 3,4} or {@code 0-2}. Empty if the text is no such list. */
    static Optional<NavigableSet<Integer>> numbers(String text) {
        NavigableSet<Integer> numbers = new TreeSet<>();
        for (String part : StringUtils.split(text.strip(), ',')) {
            Matcher range = RANGE.matcher(part.strip());
            if (!range.matches()) {
                return Optional.empty();
            }
            int first = Integer.parseInt(range.group(1));
            IntStream.rangeClosed(first, range.group(2) == null ? first : Integer.parseInt(range.group(2)))
                    .forEach(numbers::add);
        }
        return Optional.of(numbers);
    }

    static String commas(Collection<?> values) {
        return values.stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    static List<Integer> priorities() {
        return IntStream.range(0, TrafficClass.PRIORITIES).boxed().toList();
    }

    /** A size in the largest unit that leaves it exact. */
    static String size(long bytes) {
        if (bytes == 0 || (bytes % 1000 != 0 && bytes % 1024 != 0)) {
            return bytes + "B";
        }
        if (bytes % 1000 == 0) {
            return bytes % 1_000_000 == 0 ? bytes / 1_000_000 + "MB" : bytes / 1000 + "KB";
        }
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + "MiB" : (bytes >> 10) + "KiB";
    }

    static String rate(long mbps) {
        return mbps % 1000 == 0 ? mbps / 1000 + "G" : mbps + "M";
    }

    /** The threshold for SONiC's {@code dynamic_th}. */
    static Map<String, Object> alpha(long log2) {
        return Map.of("alpha", log2 >= 0 ? (Object) (1L << log2) : "1/" + (1L << -log2));
    }
}
