package org.jroce.fabric.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleConsumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.scenario.Scenario;
import org.jspecify.annotations.Nullable;

/** Runs a study's runs side by side. Each is a simulation of its own, so their order changes nothing. */
public final class StudyRunner {
    private final Study study;
    private final int threads;
    private final Capture.@Nullable Request request;
    private final RunStore store;
    private final DoubleConsumer progress;
    private final Map<Integer, SimOutcome> held = new ConcurrentHashMap<>();

    /** One for each run, and one for running a sweep's best point again. */
    private final double[] sharesDone;

    private double sumOfShares;
    private int simulationsExpected;
    private int simulationsDone;

    /** 1 if the best point will run again, which it does after all the others. */
    private int simulationsLast;

    private long dataPackets;
    private volatile boolean captureWasCutShort;

    /**
     * @param request for the first case, or a sweep's best point
     * @param progress is called with the share that is done, from any thread, but never from two at once
     */
    public StudyRunner(Study study, int threads, Capture.@Nullable Request request, DoubleConsumer progress) {
        this(study, threads, request, RunStore.NONE, progress);
    }

    public StudyRunner(
            Study study, int threads, Capture.@Nullable Request request, RunStore store, DoubleConsumer progress) {
        this.study = study;
        this.threads = threads;
        this.request = request;
        this.store = store;
        this.progress = progress;
        this.sharesDone = new double[study.runs() + 1];
    }

    public StudyResult run() throws InterruptedException {
        boolean runsBestAgain = choosesBest() && (request != null || store.equals(RunStore.NONE));
        simulationsLast = runsBestAgain ? 1 : 0;
        expect(simulationsLast);
        StudyResult result = StudyResult.of(study, finish(study.allRuns()), this::outcomeOf);
        return new StudyResult(
                result.title(), result.description(), result.cases(), result.sweep(), null, captureWasCutShort);
    }

    /** Simulates those of the runs that the store lacks. */
    public List<RunFigures> finish(List<Integer> runs) throws InterruptedException {
        expect(runs.size());
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<RunFigures> results = new ArrayList<>();
            for (Future<RunFigures> future :
                    runs.stream().map(run -> pool.submit(() -> figuresOf(run))).toList()) {
                results.add(future.get());
            }
            return results;
        } catch (ExecutionException e) {
            throw ExceptionUtils.asRuntimeException(Objects.requireNonNullElse(e.getCause(), e));
        } finally {
            pool.shutdownNow();
            pool.awaitTermination(2, TimeUnit.SECONDS); // Gives an interrupted simulation time to close its capture.
        }
    }

    /** Those of the runs that were simulated here, and not found in the store. */
    public synchronized long dataPackets() {
        return dataPackets;
    }

    private boolean choosesBest() {
        return study.isSweep() && study.variants().size() > 1;
    }

    private RunFigures figuresOf(int run) throws InterruptedException {
        boolean isShown = !choosesBest() && study.isFirstSeed(run);
        boolean captured = isShown && run == 0 && request != null;
        Optional<RunFigures> kept = captured ? Optional.empty() : store.figuresOf(run);
        if (kept.isPresent()) {
            expect(-1);
            return kept.get();
        }
        SimOutcome outcome = simulate(run, run, captured);
        store.keep(run, outcome);
        if (isShown) {
            held.put(run, outcome);
        }
        return RunFigures.of(outcome);
    }

    /** Holding every point in full could fill the memory, so the best is read from the store, or run again. */
    private SimOutcome outcomeOf(int run) throws InterruptedException {
        if (held.containsKey(run)) {
            return held.get(run);
        }
        boolean captured = choosesBest() && request != null;
        Optional<SimOutcome> kept = captured ? Optional.empty() : store.outcomeOf(run);
        return kept.isPresent() ? kept.get() : simulate(run, study.runs(), captured);
    }

    private SimOutcome simulate(int run, int job, boolean captured) throws InterruptedException {
        Simulation simulation = new Simulation(Scenario.of(study.documentOf(run)));
        try (Capture capture = captured && request != null ? simulation.tap(request) : null) {
            SimOutcome outcome = simulation.run(this::threadsEach, share -> onProgress(job, share));
            if (capture != null) {
                captureWasCutShort = capture.wasCutShort();
            }
            synchronized (this) {
                dataPackets += outcome.result().dataPackets();
                simulationsDone++;
            }
            return outcome;
        }
    }

    /** When fewer runs are left than there are threads, they share the rest. */
    private synchronized int threadsEach() {
        return Math.max(1, threads / Math.max(1, simulationsExpected - simulationsDone - simulationsLast));
    }

    private synchronized void expect(int moreSimulations) {
        simulationsExpected += moreSimulations;
    }

    private synchronized void onProgress(int job, double share) {
        sumOfShares += share - sharesDone[job];
        sharesDone[job] = share;
        progress.accept(sumOfShares / Math.max(1, simulationsExpected));
    }
}
