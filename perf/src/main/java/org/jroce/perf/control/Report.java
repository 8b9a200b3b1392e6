package org.jroce.perf.control;

import java.nio.ByteBuffer;
import java.time.Duration;

/** The result of a bandwidth test. Only payload counts. */
public record Report(long messageBytes, long messages, double peakBytesPerSecond, double messagesPerSecond) {
    /** What a server that measured nothing has to say. */
    public static final Report NONE = new Report(0, 0, 0, 0);

    public double averageBytesPerSecond() {
        return messageBytes * messagesPerSecond;
    }

    /**
     * Trades reports, in five exchanges of eight bytes, and returns the peer's. A stock server's is uninitialised
     * memory.
     *
     * @param unitBytes what one unit of bandwidth is on this side, since a stock peer prints our numbers as they come
     */
    public Report exchange(ControlChannel channel, double unitBytes, Duration timeout) throws InterruptedException {
        long[] fields = {
            messageBytes,
            messages,
            Double.doubleToLongBits(peakBytesPerSecond / unitBytes),
            Double.doubleToLongBits(averageBytesPerSecond() / unitBytes),
            Double.doubleToLongBits(messagesPerSecond / 1e6)
        };
        for (int i = 0; i < fields.length; i++) {
            byte[] own = ByteBuffer.allocate(Long.BYTES).putLong(fields[i]).array();
            fields[i] =
                    ByteBuffer.wrap(channel.exchange("results", own, timeout)).getLong();
        }
        // No unit travels, but size times message rate gives the average, and so the peer's unit.
        double theirRate = Double.longBitsToDouble(fields[4]) * 1e6;
        double theirAverage = Double.longBitsToDouble(fields[3]);
        double theirUnitBytes = theirAverage > 0 ? fields[0] * theirRate / theirAverage : 0;
        return new Report(fields[0], fields[1], Double.longBitsToDouble(fields[2]) * theirUnitBytes, theirRate);
    }
}
