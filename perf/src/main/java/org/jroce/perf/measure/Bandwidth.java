package org.jroce.perf.measure;

/** The result of a bandwidth test at one size. Only payload counts. */
public record Bandwidth(long messageBytes, long messages, double peakBytesPerSecond, double messagesPerSecond) {
    /** What an end that measured nothing has to say. */
    public static final Bandwidth NONE = new Bandwidth(0, 0, 0, 0);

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
