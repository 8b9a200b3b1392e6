package org.jroce.fabric.shard;

import java.util.List;
import java.util.StringJoiner;

/** Writes numbers as people and {@code sbatch --array} read them, such as {@code 1-3,7}. */
public final class NumberRanges {
    private NumberRanges() {}

    public static String of(List<Integer> ascending) {
        StringJoiner text = new StringJoiner(",");
        int first = 0;
        for (int last = 0; last < ascending.size(); last++) {
            if (last + 1 == ascending.size() || ascending.get(last + 1) != ascending.get(last) + 1) {
                text.add(ascending.get(first) + (last > first ? "-" + ascending.get(last) : ""));
                first = last + 1;
            }
        }
        return text.toString();
    }
}
