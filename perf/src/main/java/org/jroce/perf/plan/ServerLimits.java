package org.jroce.perf.plan;

import org.jspecify.annotations.Nullable;

/**
 * What a server gives its clients at most.
 *
 * @param clients how many it serves at the same time under {@code --stay_up}
 * @param memoryBytes for the buffers, queues and samples of all their tests together; null for the default
 */
public record ServerLimits(int clients, @Nullable Long memoryBytes) {
    public static final int MAX_CLIENTS = 128;
    public static final ServerLimits DEFAULT = new ServerLimits(16, null);
}
