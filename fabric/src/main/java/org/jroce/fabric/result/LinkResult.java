package org.jroce.fabric.result;

/**
 * One direction of a cable.
 *
 * @param pausedShare of the time, for the priority that was paused longest
 * @param drops on the wire itself
 */
public record LinkResult(
        String name, String from, String to, double rateGbps, double utilization, double pausedShare, long drops) {}
