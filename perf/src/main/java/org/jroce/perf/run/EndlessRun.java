package org.jroce.perf.run;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Observer;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Traffic;

/** {@code --run_infinitely}: a row for each interval, until the user ends it here, or for a responder at the peer. */
final class EndlessRun {
    private static final long LOOK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Run run;
    private long nextLookNs = System.nanoTime();

    EndlessRun(Run run) {
        this.run = run;
    }

    void run() throws InterruptedException {
        Terms terms = run.terms();
        Traffic traffic = run.traffic();
        int size = terms.messageBytes();
        traffic.inbox().begin(size, Observer.NONE);
        traffic.outbox().begin(size, run.layout().sendDepth() > 0 ? Long.MAX_VALUE : 0, Observer.NONE);
        long bytesBefore = bytesIn(run.counters());
        run.handshake().awaitPeerReceives();
        Progress progress = new Progress(run.device(), this::bytesIn);
        Sender sender = new Sender(run, size);
        run.startStallMeter();
        long rowNs = TimeUnit.SECONDS.toNanos(terms.extent().seconds());
        long rowStartNs = System.nanoTime();
        boolean awaitsProgress = false;
        for (long nowNs = rowStartNs; !hasRequesterLeft(nowNs); nowNs = sender.step(nowNs)) {
            // An interval was whole if the traffic went on after it.
            if (awaitsProgress
                    && progress.movedAfterNs(nowNs) - rowStartNs >= 0
                    && !run.channel().isClosedByPeer()) {
                run.results().confirm();
                awaitsProgress = false;
            }
            if (nowNs - rowStartNs >= rowNs) {
                long bytes = bytesIn(run.counters());
                run.results()
                        .add(
                                Bandwidth.of(size, bytes - bytesBefore, nowNs - rowStartNs),
                                run.gauges().take());
                run.readStallMeter();
                bytesBefore = bytes;
                rowStartNs = nowNs;
                awaitsProgress = true;
            }
        }
    }

    private long bytesIn(Map<String, Long> counters) {
        return CounterSums.bytesBothWays(counters, run.terms().transport());
    }

    private boolean hasRequesterLeft(long nowNs) {
        if (run.isRequester() || nowNs < nextLookNs) {
            return false;
        }
        nextLookNs = nowNs + LOOK_INTERVAL_NS;
        return run.channel().isClosedByPeer();
    }
}
