package org.jroce.fabric.result;

import org.jspecify.annotations.Nullable;

/**
 * The combined figures of one tenant's flows, or of all flows.
 *
 * @param stalledFlows those that had messages waiting, and delivered nothing in the last quarter of the measured time
 * @param goodputGbps from the start of the first until the end of the last
 * @param jainIndex of their goodputs: 1 if all are equal, and 1/N if one has it all. Probes count only among themselves
 * @param completionUs from the start of the first until the last has completed; null unless all have
 */
public record TenantResult(
        String name,
        int flows,
        int failedFlows,
        int stalledFlows,
        double goodputGbps,
        @Nullable Double jainIndex,
        @Nullable Double completionUs,
        @Nullable MessageLatency latency) {}
