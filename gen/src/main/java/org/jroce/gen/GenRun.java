package org.jroce.gen;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.FlowFigures;
import org.jroce.fabric.run.RunFigures;
import org.jroce.fabric.run.Simulation;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.Variant;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.traffic.Workload;
import org.jroce.gen.plan.LabPlan;
import org.jroce.report.Cells;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;

/** Runs a plan's cases, the points of its sweep or the trials of a search, one after another on the same hosts. */
public final class GenRun {
    private static final long SHORTEST_INTERVAL_NS = 100 * Time.MILLISECOND_NS;
    private static final int READINGS_OF_SHORT_RUN = 100;

    /** How many flows' figures are read in a second, at most. */
    private static final int FLOW_READINGS_PER_SECOND = 4096;

    private final Study study;
    private final GenOptions options;
    private final Console console;
    private final Consumer<List<String>> flagCheck;
    private final List<LabPlan> plans;
    private boolean wasInterrupted;
    private boolean hasFailed;

    /**
     * @param duration null for the plan's own, as for the interval
     * @param searches whether to search for the highest rate
     * @param latencyBound for that search; null for no loss
     * @param compares whether to simulate each case too
     * @param launcher the path of this jroce
     * @param firstPort the first of the TCP ports for perftest
     */
    public record GenOptions(
            @Nullable Duration duration,
            @Nullable Duration interval,
            boolean searches,
            @Nullable Duration latencyBound,
            boolean compares,
            String launcher,
            Duration hostTimeout,
            int firstPort) {}

    /**
     * Checks every case before any host is reached.
     *
     * @param flagCheck throws if some flags are not a NIC's
     */
    public GenRun(Study study, GenOptions options, Consumer<List<String>> flagCheck, Console console) {
        this.study = study;
        this.options = options;
        this.console = console;
        this.flagCheck = flagCheck;
        this.plans = study.allRuns().stream()
                .filter(study::isFirstSeed)
                .map(this::planOf)
                .toList();
        Entry first = study.variants().get(0).document();
        if (plans.stream().anyMatch(plan -> !plan.hosts().equals(plans.get(0).hosts()))) {
            throw first.get("hosts").refuse("must be the same in every case");
        }
        if (options.searches) {
            if (plans.size() > 1) {
                throw first.refuse("has several cases or a sweep, and --search takes one. Choose it with --case");
            }
            if (study.seeds().runs() > 1) {
                throw new IllegalArgumentException("--search takes one seed");
            }
            RateSearch.check(plans.get(0), first);
        }
        if (options.compares
                && (!plans.get(0).hasTopology()
                        || study.isSweep()
                        || plans.get(0).durationNs() > Values.MAX_TIME_NS)) {
            throw first.refuse("needs a topology for --compare, no sweep, and a duration of at most an hour");
        }
    }

    /** After Ctrl-C, the result has what was measured until then. */
    public StudyResult run(RunLog log) throws InterruptedException {
        List<SimOutcome> outcomes = new ArrayList<>();
        try (Lab lab = new Lab(plans.get(0).hosts(), options.launcher, options.hostTimeout, console)) {
            lab.awaitHosts();
            if (options.searches) {
                return search(lab, log);
            }
            for (int run = 0; run < study.runs() && !wasInterrupted; run++) {
                LabPlan plan = planOf(run);
                trial(lab, plan, plan.scenario().traffic(), log, study.describe(run), outcomes.isEmpty())
                        .ifPresent(figures -> outcomes.add(figures.outcome()));
            }
        }
        StudyResult real = resultOf(outcomes);
        return options.compares && !wasInterrupted
                ? new StudyResult(study.title(), study.description(), withSimulations(real.cases()), null, null, false)
                : real;
    }

    private LabPlan planOf(int run) {
        return LabPlan.of(study.documentOf(run), options.duration, flagCheck);
    }

    private StudyResult resultOf(List<SimOutcome> outcomes) throws InterruptedException {
        return StudyResult.of(study, outcomes.stream().map(RunFigures::of).toList(), outcomes::get);
    }

    /** Whether a host or a flow has failed, or a search has found no rate. */
    public boolean hasFailed() {
        return hasFailed;
    }

    public boolean wasInterrupted() {
        return wasInterrupted;
    }

    /** Empty after Ctrl-C during its set-up. That throws only if there is no earlier result to keep. */
    private Optional<TrialFigures> trial(
            Lab lab, LabPlan plan, List<Workload> traffic, RunLog log, String label, boolean isFirst)
            throws InterruptedException {
        try {
            if (!label.isEmpty()) {
                console.notice("running " + label);
            }
            TrialFigures figures = new Trial(lab, plan, traffic, intervalNs(plan)).run(options.firstPort, log, label);
            wasInterrupted = figures.wasInterrupted();
            hasFailed |= figures.hosts().stream().anyMatch(host -> host.failure() != null)
                    || (!options.searches
                            && figures.rows().stream()
                                    .anyMatch(row -> row.progress().failure() != null));
            return Optional.of(figures);
        } catch (InterruptedException e) {
            if (isFirst) {
                throw e;
            }
            wasInterrupted = true;
            return Optional.empty();
        }
    }

    private long intervalNs(LabPlan plan) {
        if (options.interval != null) {
            return options.interval.toNanos();
        }
        long flows =
                plan.scenario().traffic().stream().mapToInt(Workload::flows).sum();
        boolean isShort = plan.durationNs() <= READINGS_OF_SHORT_RUN * SHORTEST_INTERVAL_NS
                && 10 * flows <= FLOW_READINGS_PER_SECOND;
        return isShort ? SHORTEST_INTERVAL_NS : (flows / FLOW_READINGS_PER_SECOND + 1) * Time.SECOND_NS;
    }

    /** The result is that of the best trial that passed, or else of the last. */
    private StudyResult search(Lab lab, RunLog log) throws InterruptedException {
        LabPlan plan = plans.get(0);
        RateSearch search = new RateSearch(plan, options.latencyBound);
        SimOutcome shown = null;
        for (OptionalDouble next = search.nextShare();
                next.isPresent() && !wasInterrupted && !hasFailed;
                next = search.nextShare()) {
            double share = next.getAsDouble();
            Optional<TrialFigures> figures = trial(
                    lab, plan, search.trafficAt(share), log, Cells.rate(search.offeredBps(share) / 1e9), shown == null);
            if (figures.isPresent()) {
                SimOutcome outcome = figures.get().outcome();
                boolean hasPassed = !wasInterrupted
                        && !hasFailed
                        && search.judge(
                                                share,
                                                outcome.result(),
                                                figures.get().rows().stream()
                                                        .map(FlowFigures.Row::progress)
                                                        .toList())
                                        .failure()
                                == null;
                shown = hasPassed || hasFailed || search.result().rateGbps() == null ? outcome : shown;
            }
        }
        hasFailed |= search.result().rateGbps() == null;
        return new StudyResult(
                study.title(),
                study.description(),
                List.of(new StudyResult.Case(study.variants().get(0), requireNonNull(shown), null)),
                null,
                search.result(),
                false);
    }

    private List<StudyResult.Case> withSimulations(List<StudyResult.Case> real) throws InterruptedException {
        List<StudyResult.Case> simulated = resultOf(simulateAll()).cases();
        List<StudyResult.Case> both = new ArrayList<>();
        for (int i = 0; i < real.size(); i++) {
            both.add(renamed(real.get(i), "real"));
            if (i < simulated.size()) {
                both.add(renamed(simulated.get(i), "simulated"));
            }
        }
        return both;
    }

    /** After Ctrl-C, returns the runs that have finished. */
    private List<SimOutcome> simulateAll() {
        List<SimOutcome> outcomes = new ArrayList<>();
        try {
            for (int run = 0; run < study.runs(); run++) {
                console.notice(("simulating " + study.describe(run)).strip());
                Entry document = options.duration == null
                        ? study.documentOf(run)
                        : study.documentOf(run)
                                .with("duration", YamlReader.readValue("-D", options.duration.toNanos() + "ns"));
                outcomes.add(new Simulation(Scenario.of(document)).run(share -> {}));
            }
        } catch (InterruptedException e) {
            wasInterrupted = true;
        }
        return outcomes;
    }

    private static StudyResult.Case renamed(StudyResult.Case each, String kind) {
        Variant variant = each.variant();
        return new StudyResult.Case(
                new Variant(
                        (variant.name() + " " + kind).strip(),
                        variant.settings(),
                        variant.document(),
                        variant.review()),
                each.outcome(),
                each.seeds());
    }
}
