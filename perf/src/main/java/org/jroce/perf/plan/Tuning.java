package org.jroce.perf.plan;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How this end drives its queues. The other end need not know.
 *
 * @param postList how many requests are posted together
 * @param completionInterval one request in this many is signalled; 0 for perftest's default
 * @param rateLimit null to send as fast as possible
 * @param latencyGap how long a latency test waits before each post
 * @param waitBeforeRelease how long the QPs and their memory are kept after the test
 * @param enhancedReorder a setting of ConnectX cards, which a newer perftest wants the same at both ends
 */
public record Tuning(
        int sendDepth,
        int receiveDepth,
        int outstandingReads,
        int postList,
        int completionInterval,
        int inlineBytes,
        boolean sharedReceiveQueue,
        @Nullable RateLimit rateLimit,
        Payload payload,
        Duration latencyGap,
        Duration waitBeforeRelease,
        boolean enhancedReorder) {
    public static final int MAX_SEND_DEPTH = 15_000;
    public static final Tuning DEFAULT =
            new Tuning(128, 512, 16, 1, 0, 0, false, null, Payload.ARBITRARY, Duration.ZERO, Duration.ZERO, true);

    public Tuning {
        if (postList > sendDepth) {
            throw new IllegalArgumentException("-l must be at most -t");
        }
        if (postList > 1 && completionInterval > 0 && postList % completionInterval != 0) {
            throw new IllegalArgumentException("-l must be a multiple of -Q");
        }
    }

    /** The same queues, up to a depth, without any wait and without the user's data. */
    public Tuning forWarmUp(int maxSendDepth) {
        return new Tuning(
                Math.min(sendDepth, maxSendDepth),
                Math.max(receiveDepth, DEFAULT.receiveDepth),
                outstandingReads,
                postList <= maxSendDepth ? postList : 1,
                completionInterval,
                inlineBytes,
                sharedReceiveQueue,
                null,
                Payload.ARBITRARY,
                Duration.ZERO,
                Duration.ZERO,
                enhancedReorder);
    }
}
