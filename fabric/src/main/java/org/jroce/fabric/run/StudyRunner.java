package org.jroce.fabric.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.scenario.Scenario;
import org.jspecify.annotations.Nullable;

/** Runs a study's variants side by side. Each is a simulation of its own, so their order changes nothing. */
public final class StudyRunner {
    private final Study study;
    private final int threads;
    private final Capture.@Nullable Request request;
    private final DoubleConsumer progress;
    private final double[] sharesDone;
    private double sumOfShares;
    private volatile boolean captureWasCutShort;

    /**
     * @param request for the first case, or a sweep's best point
     * @param progress is called with the share that is done, from any thread, but never from two at once
     */
    public StudyRunner(Study study, int threads, Capture.@Nullable Request request, DoubleConsumer progress) {
        this.study = study;
        this.threads = threads;
        this.request = request;
        this.progress = progress;
        this.sharesDone = new double[study.variants().size() + (study.isSweep() ? 1 : 0)];
    }

    public StudyResult run() throws InterruptedException {
        List<Variant> variants = study.variants();
        if (!study.isSweep()) {
            List<StudyResult.Case> cases = inParallel(i -> () -> simulate(variants.get(i), i, i == 0));
            return new StudyResult(study.title(), cases, null, null, captureWasCutShort);
        }
        // Keeping all of each point's results could fill the memory, so the best is run again.
        Sweep sweep = Sweep.of(
                inParallel(i -> () -> Sweep.Point.of(
                        variants.get(i), simulate(variants.get(i), i, false).result())),
                study.conflicts());
        StudyResult.Case best = simulate(variants.get(sweep.best()), variants.size(), true);
        return new StudyResult(study.title(), List.of(best), sweep, null, captureWasCutShort);
    }

    private StudyResult.Case simulate(Variant variant, int job, boolean captured) throws InterruptedException {
        Simulation simulation = new Simulation(Scenario.of(variant.document()));
        try (Capture capture = captured && request != null ? simulation.tap(request) : null) {
            SimOutcome outcome = simulation.run(share -> onProgress(job, share));
            if (capture != null) {
                captureWasCutShort = capture.wasCutShort();
            }
            return new StudyResult.Case(variant, outcome);
        }
    }

    private synchronized void onProgress(int job, double share) {
        sumOfShares += share - sharesDone[job];
        sharesDone[job] = share;
        progress.accept(sumOfShares / sharesDone.length);
    }

    private <T> List<T> inParallel(IntFunction<Callable<T>> job) throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> future : IntStream.range(0, study.variants().size())
                    .mapToObj(job)
                    .map(pool::submit)
                    .toList()) {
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
}
