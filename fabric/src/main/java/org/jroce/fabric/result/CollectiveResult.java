package org.jroce.fabric.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One collective of the traffic. Its bandwidths are those of nccl-tests, in units of 10^9 bytes a second.
 *
 * @param ranks in each group
 * @param count how many iterations finished
 * @param failed whether a QP failed in the next
 * @param timeUs their mean, without those of the warm-up; null if none finished
 * @param slowestRank the rank that held up the slowest iteration; null if the collective never began
 * @param slowestFlow the hosts of that iteration's slowest QP, such as {@code h3>h11}
 * @param slowestLink the link on its way that is down, or lost the most frames, or else the busiest; null inside a
 *     server
 * @param advice null unless ECMP overloaded that link
 * @param iterations the first thousand that finished
 */
public record CollectiveResult(
        String name,
        String tenant,
        String collective,
        int ranks,
        int groups,
        long sizeBytes,
        long count,
        boolean failed,
        @Nullable Double timeUs,
        @JsonProperty("algbw_GBps") @Nullable Double algbwGBps,
        @JsonProperty("busbw_GBps") @Nullable Double busbwGBps,
        @Nullable Integer slowestRank,
        @Nullable String slowestFlow,
        @Nullable String slowestLink,
        @Nullable String advice,
        List<IterationResult> iterations) {
    /** One time that the collective ran, in its slowest group. */
    public record IterationResult(
            double startUs,
            double timeUs,
            int slowestRank,
            @Nullable String slowestLink) {}
}
