package org.jroce.fabric.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One job of several steps. An iteration ends when its last rank has taken the last step.
 *
 * @param count how many iterations finished
 * @param timeUs their mean, without those of the warm-up; null if none finished
 * @param iterationsUs the times of the first thousand
 */
public record JobResult(
        String name,
        String tenant,
        int ranks,
        long count,
        @Nullable Double timeUs,
        List<Double> iterationsUs) {}
