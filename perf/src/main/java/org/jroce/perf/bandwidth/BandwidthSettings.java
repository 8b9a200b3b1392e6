package org.jroce.perf.bandwidth;

import java.time.Duration;
import org.jroce.perf.control.Plan;
import org.jroce.perf.traffic.Layout;
import org.jspecify.annotations.Nullable;

/**
 * What the command line asks of a bandwidth test.
 *
 * @param server the host to connect to; null to be the server
 * @param iterations messages per QP, unless there is a duration
 * @param peerTimeout how long a silent peer is waited for
 */
public record BandwidthSettings(
        @Nullable String server,
        int port,
        int messageBytes,
        long iterations,
        @Nullable Duration duration,
        int queuePairs,
        int depth,
        int ackTimeoutCode,
        int trafficClass,
        boolean verify,
        boolean reportGigabits,
        boolean printCounters,
        Duration peerTimeout) {
    private static final int MAX_MESSAGES_IN_FLIGHT = 1 << 22;

    public BandwidthSettings {
        if (duration == null) {
            depth = (int) Math.min(depth, iterations);
        }
        if ((long) queuePairs * depth > MAX_MESSAGES_IN_FLIGHT) {
            throw new IllegalArgumentException("-q times -t must be at most " + MAX_MESSAGES_IN_FLIGHT);
        }
    }

    Plan plan() {
        return new Plan(messageBytes, queuePairs, depth, verify);
    }

    /** The run's layout if the peer asks for nothing else. */
    Layout layout(int cycleBufferBytes) {
        return verify
                ? Layout.verified(queuePairs, messageBytes, depth)
                : Layout.plain(queuePairs, messageBytes, depth, cycleBufferBytes);
    }

    /** A slow ACK timeout makes for long silences that are no fault. */
    Duration longestSilence() {
        Duration twoAckTimeouts = Duration.ofNanos(2 * (4096L << ackTimeoutCode));
        return twoAckTimeouts.compareTo(peerTimeout) > 0 ? twoAckTimeouts : peerTimeout;
    }
}
