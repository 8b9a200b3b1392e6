package org.jroce.fabric.result;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One real host of a plan.
 *
 * @param runs {@code jroce} or {@code perftest}
 * @param counters those of its NIC that are not zero; none for a host that runs perftest
 */
public record HostResult(
        String name,
        @Nullable String address,
        String runs,
        @Nullable String failure,
        Map<String, Long> counters) {}
