package org.jroce.perf.run;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.traffic.Lane;
import org.jspecify.annotations.Nullable;

/**
 * The requests that are left when the time of {@code -D} is over. They may stay unfinished, as in perftest, but only
 * once every QP has shown that it still works. Otherwise a run with a dead path would pass for a whole one.
 */
final class UnfinishedRequests {
    /** An ordinary send queue empties in much less, so that most timed runs end with every message accounted for. */
    private static final long GRACE_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long LOOK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Run run;
    private final Progress progress;
    private final long endNs = System.nanoTime();
    private long nextLookNs = endNs + GRACE_NS;
    private @Nullable Queue<Awaited> awaited;

    /** @param completedBytes what the QP's count must reach */
    private record Awaited(Lane lane, long completedBytes) {
        boolean hasCome() {
            return lane.isIdle() || CounterSums.completedBytes(lane.qp().counters()) >= completedBytes;
        }
    }

    /** Make it when the time is over. */
    UnfinishedRequests(Run run, Progress progress) {
        this.run = run;
        this.progress = progress;
    }

    boolean mayBeLeft(long nowNs) {
        // That release fails a run whose two ends have counted differently.
        if (run.agreement().peerIsFirstRelease() || progress.movedAfterNs(nowNs) - endNs < 0 || nowNs < nextLookNs) {
            return false;
        }
        nextLookNs = nowNs + LOOK_INTERVAL_NS;
        if (awaited == null) {
            awaited = new ArrayDeque<>(run.lanes().all().stream()
                    .filter(lane -> !lane.isIdle())
                    .map(lane -> new Awaited(lane, bytesToAwait(lane.qp().counters())))
                    .toList());
        }
        while (!awaited.isEmpty() && awaited.element().hasCome()) {
            awaited.remove();
        }
        return awaited.isEmpty();
    }

    /** All that the QP has sent must be acknowledged. One READ may take long, so there any response will do. */
    private long bytesToAwait(Map<String, Long> counters) {
        long packets =
                CounterSums.sum(counters, "tx_request_packets") - CounterSums.sum(counters, "retransmitted_packets");
        long messageBytes = run.terms().messageBytes();
        if (run.terms().operation().isReadOrAtomic()) {
            return Math.min(packets * messageBytes, CounterSums.completedBytes(counters) + 1);
        }
        long packetBytes = run.opening().pathMtuBytes();
        long packetsPerMessage = (messageBytes + packetBytes - 1) / packetBytes;
        return packets / packetsPerMessage * messageBytes + packets % packetsPerMessage * packetBytes;
    }
}
