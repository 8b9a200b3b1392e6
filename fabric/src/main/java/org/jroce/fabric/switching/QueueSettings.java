package org.jroce.fabric.switching;

import org.jroce.transport.schedule.Arbiter;
import org.jspecify.annotations.Nullable;

/**
 * One priority of one port.
 *
 * @param pfc null for a lossy priority
 * @param limit where lossy frames are dropped
 * @param trims whether packets of selective repeat lose only their payload there
 * @param ecn null to mark nothing
 * @param weight its share of what the strict queues leave; {@link Arbiter#STRICT} to be one of those
 */
public record QueueSettings(
        @Nullable Pfc pfc,
        Threshold limit,
        boolean trims,
        @Nullable Ecn ecn,
        int weight) {
    /**
     * When to pause the port's peer. These count the bytes that came in through the port, wherever they wait.
     *
     * @param xonGapBytes how far below XOFF they must fall for it to resume
     */
    public record Pfc(Threshold xoff, long xonGapBytes, long headroomBytes) {}
}
