package org.jroce.perf.plan;

import org.jspecify.annotations.Nullable;

/**
 * How this end drives its queues. The other end need not know.
 *
 * @param postList how many requests are posted together
 * @param completionInterval one request in this many is signalled; 0 for perftest's default
 * @param load null to send as fast as possible
 */
public record Tuning(
        int sendDepth,
        int receiveDepth,
        int outstandingReads,
        int postList,
        int completionInterval,
        int inlineBytes,
        boolean sharedReceiveQueue,
        @Nullable Load load) {
    public static final Tuning DEFAULT = new Tuning(128, 512, 16, 1, 0, 0, false, null);

    public Tuning {
        if (postList > sendDepth) {
            throw new IllegalArgumentException("-l must be at most -t");
        }
        if (postList > 1 && completionInterval > 0 && postList % completionInterval != 0) {
            throw new IllegalArgumentException("-l must be a multiple of -Q");
        }
    }

    public Tuning withoutLoad() {
        return new Tuning(
                sendDepth,
                receiveDepth,
                outstandingReads,
                postList,
                completionInterval,
                inlineBytes,
                sharedReceiveQueue,
                null);
    }
}
