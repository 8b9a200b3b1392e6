package org.jroce.fabric.traffic;

import org.jroce.core.units.Time;
import org.jspecify.annotations.Nullable;

/**
 * How far a flow has got.
 *
 * @param measuredBytes those delivered since {@code measuredFromNs}, which leaves the warm-up out
 * @param finishedNs when its last message completed; never, if it goes on or has failed
 */
public record FlowProgress(
        long deliveredBytes,
        long measuredBytes,
        long measuredFromNs,
        long finishedNs,
        @Nullable String failure,
        Backlog backlog,
        TransportCounts counts,
        Latencies latencies) {

    /**
     * @param stalledNs how long it has had a message waiting, and delivered nothing
     * @param oldestNs the age of its oldest unfinished message
     * @param turnedAway messages that were never sent, because too many earlier ones had not finished
     */
    public record Backlog(long stalledNs, long oldestNs, long turnedAway) {}

    /** CNPs acted on, packets sent again, and expiries of the ACK timer. */
    public record TransportCounts(long cnps, long retransmittedPackets, long timeouts) {}

    /** Of a flow of which no more is known than its bytes. */
    public static FlowProgress ofBytes(long deliveredBytes, long measuredBytes, long measuredFromNs, long finishedNs) {
        return new FlowProgress(
                deliveredBytes,
                measuredBytes,
                measuredFromNs,
                finishedNs,
                null,
                new Backlog(0, 0, 0),
                new TransportCounts(0, 0, 0),
                new Latencies());
    }

    /** For a flow whose sender's queue cannot be seen. */
    public FlowProgress withoutBacklog() {
        return new FlowProgress(
                deliveredBytes,
                measuredBytes,
                measuredFromNs,
                finishedNs,
                failure,
                new Backlog(0, 0, 0),
                counts,
                latencies);
    }

    public boolean hasEnded() {
        return finishedNs != Time.NEVER || failure != null;
    }

    public FlowProgress with(@Nullable String newFailure, TransportCounts newCounts, Latencies newLatencies) {
        return new FlowProgress(
                deliveredBytes,
                measuredBytes,
                measuredFromNs,
                newFailure == null ? finishedNs : Time.NEVER,
                newFailure,
                backlog,
                newCounts,
                newLatencies);
    }
}
