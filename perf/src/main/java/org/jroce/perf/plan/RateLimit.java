package org.jroce.perf.plan;

import java.time.Duration;

/**
 * The sending rate of {@code --rate_limit}, for all QPs together. Only payload counts.
 *
 * @param burstMessages how many leave back to back; 0 to spread the packets evenly
 */
public record RateLimit(double perSecond, Unit unit, int burstMessages) {
    /** What the rate counts. */
    public enum Unit {
        BITS,
        MESSAGES
    }

    public double messagesPerSecond(int messageBytes) {
        return unit == Unit.MESSAGES ? perSecond : perSecond / 8 / messageBytes;
    }

    /** The longest silence on the wire that this limit explains. */
    public Duration longestGap(TestParameters test) {
        double seconds = Math.max(burstMessages, 1) / messagesPerSecond(test.messageBytes());
        return Duration.ofMillis((long) Math.min(1e3 * seconds, Integer.MAX_VALUE));
    }
}
