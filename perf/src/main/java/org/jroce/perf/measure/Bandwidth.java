package org.jroce.perf.measure;

import java.util.List;

/** The result of a bandwidth test at one size. Only payload counts. */
public record Bandwidth(long messageBytes, long messages, double peakBytesPerSecond, double messagesPerSecond) {
    /** The result of an end that measured nothing. */
    public static final Bandwidth NONE = new Bandwidth(0, 0, 0, 0);

    /**
     * The rate of a span of time, whose payload need not be a whole number of messages. The byte count is negative if
     * UC discarded more than arrived in that time, and is then taken as zero.
     */
    public static Bandwidth of(int messageBytes, long netBytes, long timeNs) {
        long bytes = Math.max(0, netBytes);
        return new Bandwidth(
                messageBytes, bytes / messageBytes, 0, timeNs == 0 ? 0 : 1e9 * bytes / messageBytes / timeNs);
    }

    /** The result of several engines that measured over the same time. */
    public static Bandwidth total(List<Bandwidth> parts) {
        return new Bandwidth(
                parts.get(0).messageBytes,
                parts.stream().mapToLong(Bandwidth::messages).sum(),
                0,
                parts.stream().mapToDouble(Bandwidth::messagesPerSecond).sum());
    }

    public double averageBytesPerSecond() {
        return messageBytes * messagesPerSecond;
    }

    /** Both directions together. As in perftest, the count stays that of one. */
    public Bandwidth plus(Bandwidth other) {
        return new Bandwidth(
                messageBytes,
                messages,
                peakBytesPerSecond + other.peakBytesPerSecond,
                messagesPerSecond + other.messagesPerSecond);
    }
}
