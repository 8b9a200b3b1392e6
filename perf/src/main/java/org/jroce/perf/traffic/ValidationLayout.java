package org.jroce.perf.traffic;

import org.agrona.BitUtil;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;

/**
 * The memory of perftest's {@code --data_validation}. Each QP's messages land one after another in a ring of chunks.
 * Every byte is 1 on the first round of the ring, 2 on the second, 3 on the third, and then 1 again. After each chunk
 * the requester adds 1 to that chunk's marker at the responder. The ring's shape does not travel, so both ends must
 * work it out alike.
 *
 * <p>One region holds the three patterns, the markers, the results of the atomics, and the rings.
 */
public record ValidationLayout(int messageBytes, int messagesPerChunk, int chunks, int queuePairs, boolean reads) {
    static final int PATTERNS = 3;

    private static final int SMALLEST_CHUNK_BYTES = 64 << 10;
    private static final int LARGEST_CHUNK_BYTES = 8 << 20;
    private static final int MOST_CHUNKS = 24;

    public static ValidationLayout of(TestParameters test) {
        int size = test.messageBytes();
        int depth =
                (int) Math.min(test.checks().validationDepth(), test.runLength().messagesPerQp());
        long queueBytes = (long) size * depth;
        int messages = queueBytes > LARGEST_CHUNK_BYTES
                ? Math.max(1, LARGEST_CHUNK_BYTES / size)
                : depth * (int) ((SMALLEST_CHUNK_BYTES + queueBytes - 1) / queueBytes);
        boolean reads = test.operation() == TestOperation.READ;
        return new ValidationLayout(
                size, messages, chunksFor((long) size * messages, test.queuePairs(), reads), test.queuePairs(), reads);
    }

    /** Twelve below 128 KiB, two fewer for each factor of four down to four, and more for few QPs and for READs. */
    private static int chunksFor(long chunkBytes, int queuePairs, boolean reads) {
        int chunks = 12;
        for (long bound = 2L * SMALLEST_CHUNK_BYTES; bound <= Math.min(chunkBytes, LARGEST_CHUNK_BYTES); bound *= 4) {
            chunks -= 2;
        }
        chunks += queuePairs <= 2 ? chunks : queuePairs <= 4 ? chunks / 2 : 0;
        return Math.min(chunks + (reads ? chunks / 2 : 0), MOST_CHUNKS);
    }

    long chunkBytes() {
        return (long) messageBytes * messagesPerChunk;
    }

    boolean endsChunk(long message) {
        return (message + 1) % messagesPerChunk == 0;
    }

    /** Messages and chunks are counted from the start of the run. */
    long chunkOf(long message) {
        return message / messagesPerChunk;
    }

    byte patternOf(long chunk) {
        return (byte) (1 + chunk / chunks % PATTERNS);
    }

    long patternOffset(long message) {
        return (long) (patternOf(chunkOf(message)) - 1) * messageBytes;
    }

    long offsetInRing(long message) {
        return message % ((long) messagesPerChunk * chunks) * messageBytes;
    }

    /** From the first marker, or from the first result. */
    long wordOffset(int queuePair, long chunk) {
        return Long.BYTES * ((long) queuePair * chunks + chunk % chunks);
    }

    long markersOffset() {
        return BitUtil.align((long) PATTERNS * messageBytes, (long) BitUtil.CACHE_LINE_LENGTH);
    }

    long resultsOffset() {
        return markersOffset() + wordOffset(queuePairs, 0);
    }

    long ringOffset(int queuePair) {
        return resultsOffset() + wordOffset(queuePairs, 0) + chunkBytes() * chunks * queuePair;
    }
}
