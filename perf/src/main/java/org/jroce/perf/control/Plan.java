package org.jroce.perf.control;

import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * What one jroce tells another about its run, straight after the {@link Opening}. Stock perftest has no such record.
 *
 * @param depth the most messages that the sender keeps in flight on one QP
 */
public record Plan(int messageBytes, int queuePairs, int depth, boolean verify) {
    public static final int MAX_MESSAGE_BYTES = 1 << 30;
    public static final int MAX_QUEUE_PAIRS = 16_384;
    public static final int MAX_DEPTH = 15_000;

    /** Returns the peer's plan. */
    public Plan exchange(ControlChannel channel, Duration timeout) throws InterruptedException {
        ByteBuffer own = ByteBuffer.allocate(16)
                .putInt(messageBytes)
                .putInt(queuePairs)
                .putInt(depth)
                .putInt(verify ? 1 : 0);
        byte[] record = channel.exchange("test plans", own.array(), timeout);
        ByteBuffer fields = ByteBuffer.wrap(record);
        Plan theirs = new Plan(fields.getInt(), fields.getInt(), fields.getInt(), fields.getInt() != 0);
        if (!isWithin(theirs.messageBytes, MAX_MESSAGE_BYTES)
                || !isWithin(theirs.queuePairs, MAX_QUEUE_PAIRS)
                || !isWithin(theirs.depth, MAX_DEPTH)) {
            throw Garbled.record("a test plan", record);
        }
        return theirs;
    }

    private static boolean isWithin(int value, int max) {
        return value >= 1 && value <= max;
    }
}
