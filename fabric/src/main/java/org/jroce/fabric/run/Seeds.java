package org.jroce.fabric.run;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.document.YamlReader;

/**
 * The seeds with which each variant of a study runs.
 *
 * @param count 0 if no means are asked for, and a variant runs once with its own seed
 * @param listed those of a sweep over the seed; empty to count upwards from the variant's own
 */
public record Seeds(int count, List<Long> listed) {
    public static final int MAX_COUNT = 1000;
    public static final Seeds NONE = consecutive(0);
    public static final String KEY = "seed";

    public static Seeds consecutive(int count) {
        return new Seeds(count, List.of());
    }

    static Seeds listedIn(Entry list) {
        Set<Long> seeds = new LinkedHashSet<>();
        for (Entry item : list.asList()) {
            if (!seeds.add(read(item))) {
                throw item.refuse("the seed " + item + " is listed twice, which would make the intervals too narrow");
            }
        }
        return new Seeds(seeds.size(), List.copyOf(seeds));
    }

    public static Entry entryOf(long seed) {
        return YamlReader.readValue("--seeds", Long.toString(seed));
    }

    private static long read(Entry seed) {
        return Values.number(seed, 0, Long.MAX_VALUE);
    }

    public boolean areAveraged() {
        return count > 0;
    }

    /** How often each variant runs. */
    public int runs() {
        return Math.max(1, count);
    }

    long of(Variant variant, int position) {
        return listed.isEmpty()
                ? read(entryOf(variant.document().read(KEY, Seeds::read, 1L) + position))
                : listed.get(position);
    }
}
