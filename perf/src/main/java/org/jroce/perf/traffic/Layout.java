package org.jroce.perf.traffic;

import org.agrona.BitUtil;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Terms;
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
        Terms terms, Tuning tuning, int sendDepth, int receiveDepth, int completionInterval, int slots, int slotBytes) {
    private static final int MAX_REQUESTS = 1 << 22;
    private static final long VERIFY_BUDGET_BYTES = 32 << 20;
    private static final long MAX_VERIFY_BYTES = 8L << 30;

    /** A row must fit in the 1 GiB that a view of a region can span. */
    private static final int MAX_VERIFIED_MESSAGE_BYTES = 1 << 29;

    /** Four times what the receive ring holds, so it slows no test. */
    private static final int LEFT_OVER_BYTES = 32 << 20;

    private static final int RELIABLE_SLOTS = 129;

    /** Nothing holds an unreliable sender back, so its receiver needs more room. */
    private static final int UNRELIABLE_SLOTS = 513;

    /** The peer's answer shows that our message has arrived, so the next need not wait for its ACK. */
    private static final int PING_PONG_DEPTH = 2;

    private static final int DEFAULT_COMPLETION_INTERVAL = 100;
    private static final int LARGEST_MODERATED_BYTES = 8192;

    /** @throws IllegalArgumentException if it would pass a limit */
    public static Layout of(Terms terms, Tuning tuning, boolean requester, int cycleBufferBytes) {
        int headerBytes = terms.transport() == Transport.UD ? GlobalRouteHeader.LENGTH : 0;
        int slotBytes = BitUtil.align(terms.messageBytes() + headerBytes, Long.BYTES);
        int slots = terms.verify() ? verifiedSlots(terms, slotBytes) : 1;
        int mostInFlight = terms.verify() ? slots - 1 : Integer.MAX_VALUE;
        if (terms.readsHoldUpHandshake() && terms.bidirectional()) {
            mostInFlight = Math.min(mostInFlight, Math.max(1, LEFT_OVER_BYTES / terms.queuePairs() / slotBytes));
        }

        long wantedDepth =
                terms.isPingPong() ? PING_PONG_DEPTH : terms.metric() == Metric.LATENCY ? 1 : tuning.sendDepth();
        int sendDepth = requester || terms.isTwoWay()
                ? (int) Math.min(
                        Math.min(wantedDepth, mostInFlight), terms.extent().messagesPerQp())
                : 0;
        boolean receives = terms.operation().usesReceives() && (!requester || terms.isTwoWay());
        int receiveDepth = receives ? Math.min(tuning.receiveDepth(), mostInFlight) : 0;
        Layout layout = new Layout(
                terms,
                tuning,
                sendDepth,
                receiveDepth,
                Math.max(1, Math.min(completionInterval(terms, tuning), sendDepth)),
                slots,
                terms.verify() ? slotBytes : Math.max(slotBytes, cycleBufferBytes));
        if (layout.completions() > MAX_REQUESTS) {
            throw new IllegalArgumentException(
                    "-q times -t" + (receives ? " plus -r" : "") + " must be at most " + MAX_REQUESTS);
        }
        return layout;
    }

    /** It follows from the terms alone, so both ends reach the same number. */
    private static int verifiedSlots(Terms terms, int slotBytes) {
        if (terms.messageBytes() > MAX_VERIFIED_MESSAGE_BYTES) {
            throw new IllegalArgumentException("--verify takes messages of at most 512 MiB");
        }
        if (2L * terms.queuePairs() * slotBytes > MAX_VERIFY_BYTES) {
            throw new IllegalArgumentException("to verify " + terms.queuePairs() + " QPs with messages of "
                    + terms.messageBytes() + " bytes would pass the limit of 8 GiB of buffers");
        }
        long affordable = VERIFY_BUDGET_BYTES / terms.queuePairs() / slotBytes;
        return (int) Math.max(
                2, Math.min(affordable, terms.transport() == Transport.RC ? RELIABLE_SLOTS : UNRELIABLE_SLOTS));
    }

    private static int completionInterval(Terms terms, Tuning tuning) {
        if (terms.metric() == Metric.LATENCY) {
            return 1;
        }
        if (tuning.completionInterval() > 0) {
            return tuning.completionInterval();
        }
        if (tuning.postList() > 1) {
            return tuning.postList();
        }
        boolean small = terms.messageBytes() <= LARGEST_MODERATED_BYTES || terms.allSizes();
        // With perftest's 100 of 128, the queue would run nearly dry before each completion let it be filled again.
        int interval = Math.max(1, Math.min(DEFAULT_COMPLETION_INTERVAL, tuning.sendDepth() / 2));
        return small && tuning.load() == null && !terms.verify() ? interval : 1;
    }

    public int postList() {
        return Math.max(1, Math.min(tuning.postList(), sendDepth));
    }

    public int inlineBytes() {
        return terms.operation().isReadOrAtomic() ? 0 : tuning.inlineBytes();
    }

    public boolean sharesReceives() {
        return tuning.sharedReceiveQueue() && receiveDepth > 0;
    }

    /** Whether the peer's requests reach this end's memory. */
    boolean isTarget() {
        return sendDepth == 0 || terms.isTwoWay();
    }

    boolean receivesData() {
        return terms.operation().isReadOrAtomic() ? sendDepth > 0 : isTarget();
    }

    /** Under {@code --data_validation} an atomic follows each chunk. */
    int sendQueueDepth() {
        return terms.validates()
                ? sendDepth + sendDepth / ValidationLayout.of(terms).messagesPerChunk() + 1
                : sendDepth;
    }

    long completions() {
        return (long) terms.queuePairs() * sendQueueDepth()
                + (long) receiveDepth * (sharesReceives() ? 1 : terms.queuePairs());
    }

    int rowBytes() {
        return slots * slotBytes;
    }

    /** Where in the target's row a QP's message goes, counting messages from 0. An atomic always goes to one word. */
    int targetOffset(long message) {
        return slots == 1 || terms.operation().isAtomic() ? 0 : (int) (message % slots) * slotBytes;
    }

    /** This cycle is one slot shorter, so a READ never lands on a copy of what it should bring. */
    int localOffset(long message) {
        return slots == 1 ? 0 : (int) (message % (slots - 1)) * slotBytes;
    }
}
