package org.jroce.fabric.result;

import java.util.Map;

/**
 * One priority of one switch port.
 *
 * @param name such as {@code s0>h4 q3}
 * @param maxBytes after the warm-up
 * @param peakBytes over the whole run
 * @param pausedShare of the time, by the port's peer
 * @param pauseFrames sent to the port's peer
 * @param trims the packets that lost their payload in place of being dropped
 * @param storms how often the watchdog shut it
 */
public record QueueResult(
        String name,
        String node,
        String port,
        int priority,
        double meanBytes,
        long maxBytes,
        long peakBytes,
        double throughputGbps,
        double pausedShare,
        long marks,
        long pauseFrames,
        long storms,
        long drops,
        Map<String, Long> dropsByReason,
        long trims) {}
