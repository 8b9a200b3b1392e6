package org.jroce.perf.run;

import java.util.concurrent.TimeUnit;
import org.jroce.perf.measure.ArrivalMeter;
import org.jroce.perf.measure.CountedMeter;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.traffic.MessageReceiver;
import org.jroce.perf.traffic.Traffic;
import org.jroce.verbs.Transport;

/** Sends and measures one engine's traffic for one size of a bandwidth test under {@code -n}. */
final class CountedRun {
    /** After this long without an arrival, the missing UC or UD messages are taken to be lost. */
    private static final long GIVE_UP_NS = TimeUnit.SECONDS.toNanos(1);

    private static final long CHECK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    final CountedMeter sending;
    final ArrivalMeter receiving;
    private final RunContext run;
    private final TestParameters test;
    private final MessageReceiver receiver;
    private final int messageBytes;
    private final boolean sends;
    private long progressSeen;
    private long lastProgressNs;
    private long nextCheckNs;

    CountedRun(RunContext run, int messageBytes) {
        this.run = run;
        this.test = run.test();
        this.receiver = run.traffic().receiver();
        this.messageBytes = messageBytes;
        this.sends = run.layout().sendDepth() > 0;
        RateLimit rateLimit = run.plan().rateLimit();
        this.sending = new CountedMeter(
                test.runLength().iterations(),
                run.qps().all().size(),
                sends && run.plan().output().shows(Output.Extra.PEAK),
                rateLimit == null ? Double.POSITIVE_INFINITY : rateLimit.messagesPerSecond(messageBytes),
                System::nanoTime);
        this.receiving = new ArrivalMeter(run.peerInfo().pathMtuBytes(), System::nanoTime);
    }

    /** Call this before the barrier that lets the peer start. */
    void begin() {
        receiver.begin(messageBytes, receiving);
        run.traffic().sender().begin(messageBytes, sends ? test.runLength().iterations() : 0, sending);
    }

    void run() throws InterruptedException {
        FirstPacket firstPacket = new FirstPacket(run.traffic(), receiving);
        SendPacer pacer = new SendPacer(run, messageBytes);
        for (long nowNs = System.nanoTime(); !run.traffic().sender().isFinished(); ) {
            nowNs = pacer.step(nowNs);
        }
        if (run.layout().receiveDepth() > 0) {
            awaitArrivals(firstPacket);
        }
    }

    private void awaitArrivals(FirstPacket firstPacket) throws InterruptedException {
        long expected = test.runLength().iterations() * run.qps().all().size();
        long nowNs = System.nanoTime();
        lastProgressNs = nowNs;
        while (receiver.arrived() < expected && !hasPeerFinished(nowNs)) {
            nowNs = run.traffic().poll(Traffic.TICK_NS);
            firstPacket.poll();
        }
    }

    /** A finished client sends a record. A server never sends first, so a client can only notice its silence. */
    private boolean hasPeerFinished(long nowNs) {
        if (receiver.arrived() != progressSeen) {
            progressSeen = receiver.arrived();
            lastProgressNs = nowNs;
        }
        long quietNs = nowNs - lastProgressNs;
        if (quietNs < GIVE_UP_NS || nowNs < nextCheckNs) {
            return false;
        }
        nextCheckNs = nowNs + CHECK_INTERVAL_NS;
        boolean mayBeLost = test.transport() != Transport.RC && run.engines().arrived() > 0;
        return run.channel().isClient()
                ? mayBeLost
                        && quietNs > GIVE_UP_NS + run.negotiation().peerGap().toNanos()
                : run.channel().waitingBytes() > 0 && (test.transport() != Transport.RC || !sends);
    }
}
