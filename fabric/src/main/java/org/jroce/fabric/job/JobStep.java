package org.jroce.fabric.job;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a job: a time of computing, or a collective that each of some groups makes at once.
 *
 * @param collective null for computing
 * @param groups each lists its ranks in the order of its ring, and each rank of the job is in one
 * @param qps over which each connection is split, in each plane
 */
public record JobStep(
        String name,
        @Nullable Collective collective,
        long sizeBytes,
        List<List<Integer>> groups,
        int qps,
        long computeNs) {
    public static JobStep compute(long computeNs) {
        return new JobStep("", null, 0, List.of(), 0, computeNs);
    }
}
