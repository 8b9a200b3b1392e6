package org.jroce.fabric.result;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One simulation. Rates, means and latencies leave the warm-up out, and counts cover the whole run.
 *
 * @param idleUs the part of the warm-up before the first flow of a scenario with a trace
 * @param total all flows together
 * @param dataPackets all that the hosts sent but ACKs, NAKs, CNPs, feedback and pauses
 * @param pauseFrames not counting those that only resume
 * @param collectives none on real hosts
 * @param flowCompletion null without a simulated trace or Poisson traffic
 * @param slowdown twenty buckets by size, or none if no such flow finished
 * @param queues those that were used, the deepest first
 */
public record Result(
        long seed,
        double simulatedUs,
        double warmupUs,
        double idleUs,
        TenantResult total,
        long dataPackets,
        long retransmittedPackets,
        long marks,
        long cnps,
        long pauseFrames,
        long drops,
        Map<String, Long> dropsByReason,
        List<SimFinding> findings,
        List<TenantResult> tenants,
        List<JobResult> jobs,
        List<CollectiveResult> collectives,
        @Nullable FlowCompletion flowCompletion,
        List<SlowdownBucket> slowdown,
        List<FlowResult> flows,
        List<QueueResult> queues,
        List<LinkResult> links) {
    /** Without its flows, queues and links, of which there may be a hundred thousand. */
    public Result withoutRows() {
        return new Result(
                seed,
                simulatedUs,
                warmupUs,
                idleUs,
                total,
                dataPackets,
                retransmittedPackets,
                marks,
                cnps,
                pauseFrames,
                drops,
                dropsByReason,
                findings,
                tenants,
                jobs,
                collectives,
                flowCompletion,
                slowdown,
                List.of(),
                List.of(),
                List.of());
    }
}
