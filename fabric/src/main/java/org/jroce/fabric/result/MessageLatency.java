package org.jroce.fabric.result;

import org.HdrHistogram.AbstractHistogram;
import org.jspecify.annotations.Nullable;

/** How long messages took, from when each was posted or due until its completion. */
public record MessageLatency(long messages, double meanUs, double p50Us, double p99Us, double p999Us, double maxUs) {
    /** Null if there were none. */
    public static @Nullable MessageLatency of(AbstractHistogram ns) {
        return ns.getTotalCount() == 0
                ? null
                : new MessageLatency(
                        ns.getTotalCount(),
                        ns.getMean() / 1e3,
                        ns.getValueAtPercentile(50) / 1e3,
                        ns.getValueAtPercentile(99) / 1e3,
                        ns.getValueAtPercentile(99.9) / 1e3,
                        ns.getMaxValue() / 1e3);
    }
}
