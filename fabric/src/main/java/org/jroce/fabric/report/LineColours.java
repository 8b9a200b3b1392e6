package org.jroce.fabric.report;

import static org.jroce.report.PlotFigure.COLOURS;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each thing on a page one colour. A page may have more things than there are colours. Two things in one plot
 * then still differ, and two in plots that stand side by side do if they can.
 */
final class LineColours {
    static final int PURPLE = 6;

    private final Map<String, Set<String>> inSamePlot = new LinkedHashMap<>();
    private final Map<String, Set<String>> inSameRow = new HashMap<>();
    private final Map<String, Integer> colours = new HashMap<>();
    private final List<String> foremost;
    private final int[] uses = new int[2 * COLOURS];

    /**
     * @param rows the things in each plot of each row
     * @param foremost those that choose first, and share their colour only if that cannot be helped
     * @param bottleneck gets the colour that the topology and the findings give it
     */
    LineColours(List<List<List<String>>> rows, List<String> foremost, @Nullable String bottleneck) {
        this.foremost = foremost;
        foremost.forEach(thing -> inSamePlot.put(thing, new HashSet<>()));
        for (List<List<String>> row : rows) {
            Set<String> all = new HashSet<>();
            row.forEach(all::addAll);
            for (List<String> plot : row) {
                plot.forEach(thing -> inSamePlot
                        .computeIfAbsent(thing, key -> new HashSet<>())
                        .addAll(plot));
                plot.forEach(thing -> inSameRow.putIfAbsent(thing, all));
            }
        }
        if (bottleneck != null) {
            inSamePlot.remove(bottleneck);
            colours.put(bottleneck, PURPLE);
            uses[PURPLE]++;
        }
        inSamePlot.forEach(this::choose);
    }

    private void choose(String thing, Set<String> neighbours) {
        int[] inPlot = usesAmong(neighbours);
        int[] inRow = usesAmong(inSameRow.getOrDefault(thing, Set.of()));
        int[] amongForemost = usesAmong(foremost);
        int colour = IntStream.range(0, uses.length)
                .boxed()
                .min(Comparator.<Integer>comparingInt(each -> inPlot[each])
                        .thenComparing(each -> each >= COLOURS) // A dashed line is harder to follow.
                        .thenComparingInt(each -> amongForemost[each])
                        .thenComparingInt(each -> inRow[each])
                        .thenComparingInt(each -> uses[each]))
                .orElseThrow();
        colours.put(thing, colour);
        uses[colour]++;
    }

    private int[] usesAmong(Collection<String> things) {
        int[] counts = new int[uses.length];
        things.stream().filter(colours::containsKey).forEach(thing -> counts[of(thing)]++);
        return counts;
    }

    int of(String thing) {
        return colours.getOrDefault(thing, 0);
    }
}
