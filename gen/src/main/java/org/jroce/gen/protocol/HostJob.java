package org.jroce.gen.protocol;

import java.util.List;
import org.jroce.fabric.traffic.Workload;
import org.jspecify.annotations.Nullable;

/**
 * One host's part in a run.
 *
 * @param parts the workloads in which it sends or receives, and all that draw random numbers
 * @param perftests those that it is to meet
 */
public record HostJob(
        int host, List<LabHost> hosts, List<JobPart> parts, List<PerftestRun> perftests, Timing timing, long seed) {
    /** @param address null if the host has failed */
    public record LabHost(
            String name,
            @Nullable String address,
            boolean runsPerftest,
            double linkRateBps,
            int pathMtuBytes,
            int timeoutCode,
            int retries) {}

    /** @param firstFlow the number of its first flow in the whole scenario */
    public record JobPart(int firstFlow, Workload workload) {}

    /**
     * @param durationNs never, for a run that is ended by {@link Order.Stop}
     * @param intervalNs between two readings
     */
    public record Timing(long durationNs, long warmupNs, long intervalNs) {}
}
