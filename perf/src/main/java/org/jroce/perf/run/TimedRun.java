package org.jroce.perf.run;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Period;
import org.jroce.perf.measure.TimedMeter;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.report.RunFailure;

/** Sends and measures one engine's traffic in a bandwidth test under {@code -D}. */
final class TimedRun {
    /** The two ends start at slightly different times, so a peer may stop this much earlier without an error. */
    private static final long SLACK_NS = TimeUnit.SECONDS.toNanos(1);

    private static final long CHECK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final RunContext run;
    private final TestParameters test;
    private final MessageSender sender;
    private final boolean sends;
    private final boolean receives;
    private final TimedMeter sending;
    private final TimedMeter receiving;
    private final Period period;
    private final ProgressMonitor progress;

    /** A stock receiver takes no more messages once its own time is up, so the last of ours may never complete. */
    private final boolean peerMayStopReceiving;

    /** The engines share this, so that one whose packets are all lost, and whose time never starts, ends too. */
    private final AtomicBoolean timeIsOver;

    private long nextCheckNs = System.nanoTime();
    private long discardedBytes;

    TimedRun(RunContext run, AtomicBoolean timeIsOver) {
        this.timeIsOver = timeIsOver;
        this.run = run;
        this.test = run.test();
        this.sender = run.traffic().sender();
        this.sends = run.layout().sendDepth() > 0;
        this.receives = run.layout().receiveDepth() > 0;
        this.sending =
                new TimedMeter(test.runLength(), System::nanoTime, () -> CounterSums.completedBytes(run.counters()));
        this.receiving = new TimedMeter(
                test.runLength(), System::nanoTime, () -> CounterSums.servedBytes(run.counters(), test.transport()));
        this.period = (sends ? sending : receiving).period();
        this.progress = new ProgressMonitor(run.traffic()::deviceCounters, CounterSums::completedBytes);
        this.peerMayStopReceiving =
                test.operation().usesReceives() && !run.peerInfo().peerIsJroce();
    }

    /** Call this before the barrier that lets the peer start. */
    void begin() {
        run.traffic().receiver().begin(test.messageBytes(), receiving);
        sender.begin(test.messageBytes(), sends ? Long.MAX_VALUE : 0, sending);
    }

    void run() throws InterruptedException {
        long discardedBytesBefore = CounterSums.sum(run.counters(), "rx_uc_discarded_bytes");
        FirstPacket firstPacket = new FirstPacket(run.traffic(), receiving);
        SendPacer pacer = new SendPacer(run, test.messageBytes());
        long nowNs = System.nanoTime();
        while (!period.isOver(nowNs) && !timeIsOver.get()) {
            nowNs = pacer.step(nowNs);
            if (receives) {
                firstPacket.poll();
            }
            sending.advanceTo(nowNs);
            receiving.advanceTo(nowNs);
            watchStockPeer(nowNs);
        }
        timeIsOver.set(true);
        sending.stopAt(nowNs);
        receiving.stopAt(nowNs);
        finishSending(pacer);
        discardedBytes = CounterSums.sum(run.counters(), "rx_uc_discarded_bytes") - discardedBytesBefore;
    }

    /** The rate of our own requests over all engines, or at an end that sends none, of the peer's. */
    static Bandwidth own(List<TimedRun> parts) {
        boolean sends = parts.get(0).sends;
        Bandwidth rate = sends ? total(parts, part -> part.sending) : received(parts);
        long discardedBytes =
                parts.stream().mapToLong(part -> part.discardedBytes).sum();
        if (rate.messagesPerSecond() == 0 && !sends && discardedBytes > 0) {
            throw new RunFailure("UC discarded as much in the measured time as it kept, so there is no rate to report. "
                    + discardedBytes + " bytes came in messages that then lost a packet. Give a smaller -s");
        }
        if (rate.messagesPerSecond() == 0) {
            throw new RunFailure("no payload " + (sends ? "was delivered" : "arrived")
                    + " in the measured time, so there is no rate to report");
        }
        return rate;
    }

    static Bandwidth received(List<TimedRun> parts) {
        return total(parts, part -> part.receiving);
    }

    private static Bandwidth total(List<TimedRun> parts, Function<TimedRun, TimedMeter> meter) {
        return Bandwidth.total(parts.stream()
                .map(part -> meter.apply(part).report(part.test.messageBytes()))
                .toList());
    }

    /** Detects a stock client with a shorter {@code -D}, by its closing record. Most releases do not compare it. */
    private void watchStockPeer(long nowNs) {
        if (run.peerInfo().peerIsJroce() || nowNs < nextCheckNs) {
            return;
        }
        nextCheckNs = nowNs + CHECK_INTERVAL_NS;
        progress.movedAfterNs(nowNs);
        boolean hasFinished = !run.channel().isClient()
                && !test.hasPassiveResponder()
                && run.channel().waitingBytes() > 0;
        if (hasFinished && period.hasStarted()) {
            requireNotEarly("finished", nowNs);
        }
    }

    private void finishSending(SendPacer pacer) throws InterruptedException {
        pacer.stop();
        UnfinishedRequests unfinished = new UnfinishedRequests(run, progress);
        long endNs = System.nanoTime();
        for (long nowNs = endNs; !sender.isFinished(); nowNs = pacer.step(nowNs)) {
            if (unfinished.mayBeAbandoned(nowNs)) {
                // Under -b the QPs must go on answering the peer, and the Layout keeps their queues short instead.
                if (test.readsHoldUpHandshake() && !test.bidirectional()) {
                    run.qps().all().forEach(testQp -> testQp.qp().fail());
                }
                return;
            }
            if (peerMayStopReceiving && nowNs - Math.max(endNs, progress.movedAfterNs(nowNs)) > SLACK_NS) {
                run.qps().requireHealthy();
                requireNotEarly("took its last message", progress.movedAfterNs(nowNs));
                return;
            }
        }
    }

    private void requireNotEarly(String what, long timeNs) {
        long earlyNs = period.untilLastMarginNs(timeNs);
        if (earlyNs > SLACK_NS) {
            throw new RunFailure(run.channel().peer() + " " + what + " " + TimeUnit.NANOSECONDS.toMillis(earlyNs)
                    + " ms before the end of the measured time. Give both the same -D");
        }
    }
}
