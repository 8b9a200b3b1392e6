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
    /** An all-to-all keeps about this many QPs open, which take some 300 MB. */
    private static final int ALL_TO_ALL_QPS = 1 << 15;

    private static final int FEWEST_PEERS_AT_A_TIME = 2;
    private static final int MOST_PEERS_IN_TREES = 4;

    public static JobStep compute(long computeNs) {
        return new JobStep("", null, 0, List.of(), 0, computeNs);
    }

    /** How many peers a rank of an all-to-all sends to at once. */
    int peersAtATime(int jobRanks, int planes) {
        int affordable = Math.max(FEWEST_PEERS_AT_A_TIME, ALL_TO_ALL_QPS / (jobRanks * qps * planes));
        return Math.min(groups.get(0).size() - 1, affordable);
    }

    /** At most, over all its ranks. */
    public long openQps(int jobRanks, int planes) {
        int peers = collective == Collective.ALL_TO_ALL
                ? peersAtATime(jobRanks, planes)
                : collective == Collective.TREE_ALLREDUCE ? MOST_PEERS_IN_TREES : 1;
        return (long) jobRanks * peers * qps * planes;
    }
}
