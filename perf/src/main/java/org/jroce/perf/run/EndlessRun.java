package org.jroce.perf.run;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.perf.plan.TestParameters;

/** {@code --run_infinitely}: a row for each interval, until the user ends it here, or for a responder at the peer. */
final class EndlessRun {
    private static final long CHECK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final RunContext run;
    private long nextCheckNs = System.nanoTime();

    EndlessRun(RunContext run) {
        this.run = run;
    }

    void run() throws InterruptedException {
        TestParameters test = run.test();
        int size = test.messageBytes();
        List<RunContext> parts = run.forEachEngine();
        run.engines().onEach(parts, EndlessRun::begin);
        long bytesBefore = bytesIn(run.countersOfAllEngines());
        run.handshake().awaitPeerReceives();
        ProgressMonitor progress = new ProgressMonitor(run::countersOfAllEngines, this::bytesIn);
        run.engines().startOnOthers(parts, EndlessRun::sendUntilStopped);
        SendPacer pacer = new SendPacer(run, size);
        run.startStallMeter();
        long rowNs = TimeUnit.SECONDS.toNanos(test.runLength().seconds());
        long rowStartNs = System.nanoTime();
        boolean awaitsProgress = false;
        for (long nowNs = rowStartNs; !hasRequesterLeft(nowNs); nowNs = pacer.step(nowNs)) {
            // A row is printed only if traffic continued after its interval, which shows that it was complete.
            if (awaitsProgress
                    && progress.movedAfterNs(nowNs) - rowStartNs >= 0
                    && !run.channel().isClosedByPeer()) {
                run.results().confirm();
                awaitsProgress = false;
            }
            if (nowNs - rowStartNs >= rowNs) {
                long bytes = bytesIn(run.countersOfAllEngines());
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

    private static void begin(RunContext part) {
        int size = part.test().messageBytes();
        part.traffic().receiver().begin(size, MessageObserver.NONE);
        part.traffic().sender().begin(size, part.layout().sendDepth() > 0 ? Long.MAX_VALUE : 0, MessageObserver.NONE);
    }

    private static void sendUntilStopped(RunContext part) throws InterruptedException {
        SendPacer pacer = new SendPacer(part, part.test().messageBytes());
        for (long nowNs = System.nanoTime(); ; ) {
            nowNs = pacer.step(nowNs);
        }
    }

    private long bytesIn(Map<String, Long> counters) {
        return CounterSums.bytesBothWays(counters, run.test().transport());
    }

    private boolean hasRequesterLeft(long nowNs) {
        if (run.isRequester() || nowNs < nextCheckNs) {
            return false;
        }
        nextCheckNs = nowNs + CHECK_INTERVAL_NS;
        return run.channel().isClosedByPeer();
    }
}
