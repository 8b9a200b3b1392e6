package org.jroce.fabric.run;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SearchResult;
import org.jroce.fabric.result.SimOutcome;
import org.jspecify.annotations.Nullable;

/**
 * The results of a study.
 *
 * @param cases of a sweep, only its best point
 */
public record StudyResult(
        String title,
        String description,
        List<Case> cases,
        @Nullable Sweep sweep,
        @Nullable SearchResult search,
        boolean captureWasCutShort) {
    /**
     * One variant.
     *
     * @param outcome of its first seed
     * @param seeds null if no means were asked for
     */
    public record Case(
            Variant variant, SimOutcome outcome, @Nullable SeedMeans seeds) {
        public Result result() {
            return outcome.result();
        }
    }

    /** Gives a run in full. It is asked only for the runs that are shown. */
    public interface OutcomeSource {
        SimOutcome outcomeOf(int run) throws InterruptedException;
    }

    /** @param figures of each run; fewer if the study was cut short */
    public static StudyResult of(Study study, List<RunFigures> figures, OutcomeSource source)
            throws InterruptedException {
        int each = study.seeds().runs();
        boolean showsSeeds = study.seeds().areAveraged();
        List<SeedMeans> means = IntStream.iterate(0, run -> run < figures.size(), run -> run + each)
                .mapToObj(run -> SeedMeans.of(figures.subList(run, Math.min(run + each, figures.size()))))
                .toList();
        List<Integer> positions = IntStream.range(0, means.size()).boxed().toList();
        Sweep sweep = study.isSweep()
                ? Sweep.of(
                        positions.stream()
                                .map(i -> Sweep.Point.of(study.variants().get(i), means.get(i), showsSeeds))
                                .toList(),
                        study.conflicts())
                : null;
        List<Case> cases = new ArrayList<>();
        for (int i : sweep == null ? positions : List.of(sweep.best())) {
            cases.add(new Case(study.variants().get(i), source.outcomeOf(i * each), showsSeeds ? means.get(i) : null));
        }
        return new StudyResult(study.title(), study.description(), cases, sweep, null, false);
    }
}
