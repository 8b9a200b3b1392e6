package org.jroce.fabric.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The search for the highest rate that a real network carries.
 *
 * @param latencyBoundUs null if it was a search for no loss
 * @param rateGbps the payload that all flows offered in the best trial that passed; null if none did
 */
public record SearchResult(
        @Nullable Double latencyBoundUs, @Nullable Double rateGbps, List<TrialResult> trials) {
    /** @param failure why it did not pass; null if it did */
    public record TrialResult(
            double offeredGbps,
            double goodputGbps,
            long retransmittedPackets,
            @Nullable Double latencyP99Us,
            @Nullable String failure) {}
}
