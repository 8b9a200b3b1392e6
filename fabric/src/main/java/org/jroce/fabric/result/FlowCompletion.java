package org.jroce.fabric.result;

import org.jspecify.annotations.Nullable;

/**
 * What became of the flows of traces and of Poisson traffic that were due after the warm-up.
 *
 * @param notStarted those of a trace that were due after the end of the run
 * @param slowdown of the finished flows; null if there are none
 * @param fctUs their completion times
 * @param meanSlowdownWithUnfinished counts each unfinished or failed flow as if it had finished when the run ended
 */
public record FlowCompletion(
        int flows,
        int finished,
        int unfinished,
        int failed,
        int notStarted,
        @Nullable Spread slowdown,
        @Nullable Spread fctUs,
        @Nullable Double meanSlowdownWithUnfinished) {
    /** The figures of one quantity over many flows. */
    public record Spread(double mean, double p50, double p95, double p99, double p999, double max) {}
}
