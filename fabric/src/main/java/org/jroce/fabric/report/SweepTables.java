package org.jroce.fabric.report;

import java.util.ArrayList;
import java.util.List;
import org.jroce.fabric.run.Sweep;
import org.jroce.fabric.run.Variant;
import org.jroce.report.Cells;
import org.jroce.report.Table;

/** The table of a sweep's points, and what is said about the best. */
final class SweepTables {
    private SweepTables() {}

    static Table<?> points(Sweep sweep, List<Sweep.Point> points, WhoseLatency whose) {
        Sweep.Point best = sweep.points().get(sweep.best());
        List<Sweep.Point> overlapping =
                sweep.overlapping().stream().map(sweep.points()::get).toList();
        Table<Sweep.Point> table = new Table<>(points, points.size())
                .titled("The points, with the latency of " + whose.ofTotal())
                .marking(best::equals);
        for (String key : best.settings().keySet()) {
            table.names(key, point -> point.settings().getOrDefault(key, ""));
        }
        return table.figures("goodput", point -> SeedTables.cell(point.goodput(), Cells::rate))
                .figures("busbw", point -> SeedTables.cell(point.busbw(), CollectiveTables::bandwidth))
                .figures("iteration", point -> SeedTables.cell(point.iteration(), Cells::time))
                .figures(
                        whose.isOfProbes() ? "probe latency p99" : "latency p99",
                        point -> SeedTables.cell(point.latency(), Cells::time))
                .figures("fairness", point -> SeedTables.cell(point.fairness(), Cells::index))
                .figures("pauses", point -> Cells.count(point.pauseFrames()))
                .figures("drops", point -> Cells.count(point.drops()))
                .figures(
                        "broken flows",
                        point -> point.brokenFlows() == 0 ? Cells.NONE : Cells.count(point.brokenFlows()))
                .figures("", point -> point.equals(best) ? "best" : rank(point, overlapping.contains(point)));
    }

    private static String rank(Sweep.Point point, boolean overlaps) {
        return point.pareto() ? (overlaps ? "front, overlaps" : "front") : (overlaps ? "overlaps" : "");
    }

    private static String ruleFor(Sweep.Point best) {
        String mean = best.seeds() == null ? "" : "mean ";
        if (best.busbwGBps() != null) {
            return "highest " + mean + "bus bandwidth";
        }
        return best.iterationUs() != null
                ? "shortest " + mean + "iteration"
                : "lowest " + mean + "latency within " + Math.round(100 * (1 - Sweep.NEARLY_ALL))
                        + "% of the highest goodput and " + Sweep.FAIRNESS_MARGIN + " of the best fairness";
    }

    /** Returns sentences that say how many points were tried, which was best, and how sure that is. */
    static List<String> verdict(Sweep sweep, Variant best, WhoseLatency whose) {
        if (best.settings().isEmpty()) {
            return List.of("Only the seed was swept, so there is no best point.", whose.sentence());
        }
        List<String> sentences = new ArrayList<>();
        sentences.add("Of " + Cells.count(sweep.points().size(), "point")
                + (sweep.conflicts() > 0 ? " (" + sweep.conflicts() + " more had conflicting settings)" : "")
                + ", the " + ruleFor(sweep.points().get(sweep.best())) + " is at: "
                + best.describe());
        if (!sweep.overlapping().isEmpty()) {
            sentences.add("Its 95% interval overlaps that of "
                    + Cells.count(sweep.overlapping().size(), "other point")
                    + ", so these seeds do not show that it is the best.");
        }
        sentences.add(whose.sentence());
        return sentences;
    }
}
