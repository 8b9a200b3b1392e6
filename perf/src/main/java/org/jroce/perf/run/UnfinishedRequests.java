package org.jroce.perf.run;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.traffic.TestQp;
import org.jspecify.annotations.Nullable;

/**
 * The requests still outstanding when {@code -D} is over. As in perftest they may be abandoned, but only after every QP
 * has made progress. Otherwise a run whose path has died would be reported as a success.
 */
final class UnfinishedRequests {
    /** An ordinary send queue empties in much less, so that most timed runs end with every message accounted for. */
    private static final long GRACE_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long CHECK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(10);

    private final RunContext run;
    private final ProgressMonitor progress;
    private final long endNs = System.nanoTime();
    private long nextCheckNs = endNs + GRACE_NS;
    private @Nullable Queue<Awaited> awaited;

    /** @param completedBytes what the QP's count must reach */
    private record Awaited(TestQp testQp, long completedBytes) {
        boolean hasCome() {
            return testQp.isIdle() || CounterSums.completedBytes(testQp.qp().counters()) >= completedBytes;
        }
    }

    /** Create this when the time is over. */
    UnfinishedRequests(RunContext run, ProgressMonitor progress) {
        this.run = run;
        this.progress = progress;
    }

    boolean mayBeAbandoned(long nowNs) {
        // jroce's first release fails a run with unfinished requests, so with that peer all must complete.
        if (run.negotiation().peerIsFirstRelease() || progress.movedAfterNs(nowNs) - endNs < 0 || nowNs < nextCheckNs) {
            return false;
        }
        nextCheckNs = nowNs + CHECK_INTERVAL_NS;
        if (awaited == null) {
            awaited = new ArrayDeque<>(run.qps().all().stream()
                    .filter(testQp -> !testQp.isIdle())
                    .map(testQp -> new Awaited(testQp, bytesToAwait(testQp.qp().counters())))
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
        long messageBytes = run.test().messageBytes();
        if (run.test().operation().isReadOrAtomic()) {
            return Math.min(packets * messageBytes, CounterSums.completedBytes(counters) + 1);
        }
        long packetBytes = run.peerInfo().pathMtuBytes();
        long packetsPerMessage = (messageBytes + packetBytes - 1) / packetBytes;
        return packets / packetsPerMessage * messageBytes + packets % packetsPerMessage * packetBytes;
    }
}
