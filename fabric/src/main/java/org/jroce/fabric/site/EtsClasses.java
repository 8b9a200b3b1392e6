package org.jroce.fabric.site;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jroce.transport.schedule.Arbiter;

/**
 * A NIC's weights as the traffic classes of Enhanced Transmission Selection (ETS), whose shares must add up to 100%.
 *
 * @param classes by priority
 * @param algorithms by class
 * @param percents by class
 */
record EtsClasses(List<Integer> classes, List<String> algorithms, List<Integer> percents) {
    private static final int ALL = 100;

    /** @param weights by priority, with {@link Arbiter#STRICT} for a strict one */
    static EtsClasses of(List<Integer> weights, Caveats caveats) {
        List<Integer> classes = new ArrayList<>(SiteText.priorities());
        if (weights.stream().allMatch(weight -> weight == 1)) {
            return new EtsClasses(
                    classes, Collections.nCopies(classes.size(), "vendor"), Collections.nCopies(classes.size(), 0));
        }
        List<String> algorithms = weights.stream()
                .map(weight -> weight == Arbiter.STRICT ? "strict" : "ets")
                .toList();
        Optional<List<Integer>> exact = asPercents(weights);
        if (exact.isEmpty()) {
            return new EtsClasses(classes, algorithms, scaled(weights, caveats));
        }
        List<Integer> percents = exact.get();
        for (int priority : SiteText.priorities()) {
            if (percents.get(priority) == 0 && weights.get(priority) > 1) {
                classes.set(priority, percents.indexOf(weights.get(priority)));
                caveats.add("The NIC's weights add up to 100% only if priorities of equal weight share a class");
            }
        }
        return new EtsClasses(classes, algorithms, percents);
    }

    /**
     * Weights that came from a NIC are percentages already, except that 0% has become 1, and that the priorities of one
     * class each have its share. This looks for the priorities to give no share, so that the rest add up.
     */
    private static Optional<List<Integer>> asPercents(List<Integer> weights) {
        return IntStream.range(0, 1 << weights.size())
                .mapToObj(dropped -> SiteText.priorities().stream()
                        .map(priority ->
                                (dropped << priority & 1 << (weights.size() - 1)) == 0 ? weights.get(priority) : 0)
                        .toList())
                .filter(percents -> sum(percents) == ALL)
                .filter(percents -> weights.stream().allMatch(weight -> weight <= 1 || percents.contains(weight)))
                .max(Comparator.comparingLong(percents ->
                        percents.stream().filter(percent -> percent > 1).count()));
    }

    /** Each share is the step between two rounded running totals, so that no rounding is lost. */
    private static List<Integer> scaled(List<Integer> weights, Caveats caveats) {
        int total = Math.max(1, sum(weights));
        IntUnaryOperator percentBelow = end -> (int) Math.round((double) ALL * sum(weights.subList(0, end)) / total);
        List<Integer> percents = SiteText.priorities().stream()
                .map(priority -> percentBelow.applyAsInt(priority + 1) - percentBelow.applyAsInt(priority))
                .toList();
        if (weights.stream().anyMatch(weight -> ALL * weight % total != 0)) {
            caveats.add("The NIC's weights are rounded to whole percentages: " + SiteText.commas(percents));
        }
        return percents;
    }

    private static int sum(List<Integer> numbers) {
        return numbers.stream().mapToInt(Integer::intValue).sum();
    }
}
