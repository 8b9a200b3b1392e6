package org.jroce.perf.plan;

import java.time.Duration;

/**
 * A set rate of sending, for all QPs together. Only payload counts.
 *
 * @param burstMessages how many leave back to back; 0 to spread the packets evenly
 */
public record Load(double perSecond, Unit unit, int burstMessages) {
    /** What the rate counts. */
    public enum Unit {
        BITS,
        MESSAGES
    }

    public double messagesPerSecond(int messageBytes) {
        return unit == Unit.MESSAGES ? perSecond : perSecond / 8 / messageBytes;
    }

    /** The longest that the wire may then be silent for no fault. */
    public Duration longestGap(Terms terms) {
        double seconds = Math.max(burstMessages, 1) / messagesPerSecond(terms.messageBytes());
        return Duration.ofMillis((long) Math.min(1e3 * seconds, Integer.MAX_VALUE));
    }
}
