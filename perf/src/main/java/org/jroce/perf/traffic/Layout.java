package org.jroce.perf.traffic;

import org.agrona.BitUtil;
import org.jroce.perf.measure.CountedMeter;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.plan.Tuning;
import org.jroce.verbs.GlobalRouteHeader;
import org.jroce.verbs.Transport;

/**
 * One end's queues and memory.
 *
 * <p>In a plain run all messages of all QPs share one slot. In a verified run each QP has a row of slots, more of them
 * than can be in flight, so that no message is overwritten before it is checked.
 *
 * @param sendDepth the most requests in flight on one QP; 0 at an end that sends none
 * @param receiveDepth the receive requests of one QP, or of the shared queue
 * @param completionInterval one request in this many is signalled
 */
public record Layout(
        TestParameters test,
        Tuning tuning,
        int sendDepth,
        int receiveDepth,
        int completionInterval,
        int slots,
        int slotBytes) {
    private static final int MAX_REQUESTS = 1 << 22;
    private static final long VERIFY_BUDGET_BYTES = 32 << 20;
    private static final long MAX_VERIFY_BYTES = 8L << 30;

    /** A row must fit in the 1 GiB that a view of a region can span. */
    private static final int MAX_VERIFIED_MESSAGE_BYTES = 1 << 29;

    /** Bounds the READ data outstanding when {@code -D} ends. At four times the receive ring, it slows no test. */
    private static final int LEFT_OVER_BYTES = 32 << 20;

    private static final int RELIABLE_SLOTS = 129;

    /** UC and UD have no flow control, so their receiver needs more slots. */
    private static final int UNRELIABLE_SLOTS = 513;

    /** The peer's answer shows that our message has arrived, so the next need not wait for its ACK. */
    private static final int PING_PONG_DEPTH = 2;

    private static final int DEFAULT_COMPLETION_INTERVAL = 100;
    private static final int LARGEST_MODERATED_BYTES = 8192;

    // These four are generous estimates. A queue's length is rounded up to a power of two.
    private static final int BYTES_PER_REQUEST = 512;
    private static final int BYTES_PER_QP = 16 << 10;
    private static final int BYTES_PER_TEST = 4 << 20;
    private static final int BYTES_PER_SAMPLE = 64;

    /** @throws IllegalArgumentException if it would pass a limit */
    public static Layout of(TestParameters test, Tuning tuning, boolean requester, int cycleBufferBytes) {
        int headerBytes = test.transport() == Transport.UD ? GlobalRouteHeader.LENGTH : 0;
        int slotBytes = BitUtil.align(test.messageBytes() + headerBytes, Long.BYTES);
        int slots = test.verify() ? verifiedSlots(test, slotBytes) : 1;
        int mostInFlight = test.verify() ? slots - 1 : Integer.MAX_VALUE;
        if (test.readsHoldUpHandshake() && test.bidirectional()) {
            mostInFlight = Math.min(mostInFlight, Math.max(1, LEFT_OVER_BYTES / test.queuePairs() / slotBytes));
        }

        long wantedDepth =
                test.isPingPong() ? PING_PONG_DEPTH : test.metric() == Metric.LATENCY ? 1 : tuning.sendDepth();
        int sendDepth = requester || test.isTwoWay()
                ? (int) Math.min(
                        Math.min(wantedDepth, mostInFlight), test.runLength().messagesPerQp())
                : 0;
        boolean receives = test.operation().usesReceives() && (!requester || test.isTwoWay());
        int receiveDepth = receives ? Math.min(tuning.receiveDepth(), mostInFlight) : 0;
        Layout layout = new Layout(
                test,
                tuning,
                sendDepth,
                receiveDepth,
                Math.max(1, Math.min(completionInterval(test, tuning), sendDepth)),
                slots,
                test.verify() ? slotBytes : Math.max(slotBytes, cycleBufferBytes));
        if (layout.completions() > MAX_REQUESTS) {
            throw new IllegalArgumentException(
                    "-q times -t" + (receives ? " plus -r" : "") + " must be at most " + MAX_REQUESTS);
        }
        return layout;
    }

    /** Depends only on the agreed parameters, so that both ends compute the same number. */
    private static int verifiedSlots(TestParameters test, int slotBytes) {
        if (test.messageBytes() > MAX_VERIFIED_MESSAGE_BYTES) {
            throw new IllegalArgumentException("--verify takes messages of at most 512 MiB");
        }
        if (2L * test.queuePairs() * slotBytes > MAX_VERIFY_BYTES) {
            throw new IllegalArgumentException("to verify " + test.queuePairs() + " QPs with messages of "
                    + test.messageBytes() + " bytes would pass the limit of 8 GiB of buffers");
        }
        long affordable = VERIFY_BUDGET_BYTES / test.queuePairs() / slotBytes;
        return (int)
                Math.max(2, Math.min(affordable, test.transport() == Transport.RC ? RELIABLE_SLOTS : UNRELIABLE_SLOTS));
    }

    private static int completionInterval(TestParameters test, Tuning tuning) {
        if (test.metric() == Metric.LATENCY) {
            return 1;
        }
        if (tuning.completionInterval() > 0) {
            return tuning.completionInterval();
        }
        if (tuning.postList() > 1) {
            return tuning.postList();
        }
        boolean small = test.messageBytes() <= LARGEST_MODERATED_BYTES || test.allSizes();
        // With perftest's 100 of 128, the send queue would be nearly empty before each completion refilled it.
        int interval = Math.max(1, Math.min(DEFAULT_COMPLETION_INTERVAL, tuning.sendDepth() / 2));
        return small && tuning.rateLimit() == null && !test.verify() ? interval : 1;
    }

    /** At least what this end allocates for the test: buffers, queues, and the samples with their sorted copies. */
    public long memoryBytes() {
        long bufferBytes = test.validates()
                ? ValidationLayout.of(test).ringOffset(receivesData() ? test.queuePairs() : 0)
                : (long) rowBytes() * (test.verify() ? test.queuePairs() : 1) * (test.isTwoWay() ? 2 : 1);
        long samples = !test.isCounted() || sendDepth == 0
                ? 0
                : test.metric() == Metric.LATENCY
                        ? test.runLength().iterations()
                        : CountedMeter.samplesForPeak(test.runLength().iterations(), test.queuePairs());
        return BYTES_PER_TEST
                + bufferBytes
                + (long) BYTES_PER_QP * test.queuePairs()
                + completions() * (BYTES_PER_REQUEST + 2L * inlineBytes())
                + samples * BYTES_PER_SAMPLE;
    }

    public int postList() {
        return Math.max(1, Math.min(tuning.postList(), sendDepth));
    }

    public int inlineBytes() {
        return test.operation().isReadOrAtomic() ? 0 : tuning.inlineBytes();
    }

    public boolean sharesReceives() {
        return tuning.sharedReceiveQueue() && receiveDepth > 0;
    }

    /** Whether the peer's requests reach this end's memory. */
    boolean isTarget() {
        return sendDepth == 0 || test.isTwoWay();
    }

    boolean receivesData() {
        return test.operation().isReadOrAtomic() ? sendDepth > 0 : isTarget();
    }

    /** Under {@code --data_validation} an atomic follows each chunk. */
    int sendQueueDepth() {
        return test.validates()
                ? sendDepth + sendDepth / ValidationLayout.of(test).messagesPerChunk() + 1
                : sendDepth;
    }

    long completions() {
        return (long) test.queuePairs() * sendQueueDepth()
                + (long) receiveDepth * (sharesReceives() ? 1 : test.queuePairs());
    }

    int rowBytes() {
        return slots * slotBytes;
    }

    /** Where in the target's row a QP's message goes, counting messages from 0. An atomic always goes to one word. */
    int targetOffset(long message) {
        return slots == 1 || test.operation().isAtomic() ? 0 : (int) (message % slots) * slotBytes;
    }

    /** Cycles through one slot fewer than the target, so a READ never lands on an old copy of the same data. */
    int localOffset(long message) {
        return slots == 1 ? 0 : (int) (message % (slots - 1)) * slotBytes;
    }
}
