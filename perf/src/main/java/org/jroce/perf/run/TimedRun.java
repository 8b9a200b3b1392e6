package org.jroce.perf.run;

import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Period;
import org.jroce.perf.measure.TimedMeter;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Outbox;
import org.jroce.report.RunFailure;

/** The data of a bandwidth test under {@code -D}. */
final class TimedRun {
    /** The ends' clocks start a little apart, so a peer that stops this much earlier has not stopped early. */
    private static final long SLACK_NS = TimeUnit.SECONDS.toNanos(1);

    private static final long LOOK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Run run;
    private final Terms terms;
    private final Outbox outbox;
    private final boolean sends;
    private final boolean receives;
    private final TimedMeter sending;
    private final TimedMeter receiving;
    private final Period period;
    private final Progress progress;

    /** A stock receiver takes no more messages once its own time is up, so the last of ours may never complete. */
    private final boolean peerMayStopReceiving;

    private long nextLookNs = System.nanoTime();

    /** Make it before the barrier that lets the peer start. */
    TimedRun(Run run) {
        this.run = run;
        this.terms = run.terms();
        this.outbox = run.traffic().outbox();
        this.sends = run.layout().sendDepth() > 0;
        this.receives = run.layout().receiveDepth() > 0;
        this.sending =
                new TimedMeter(terms.extent(), System::nanoTime, () -> CounterSums.completedBytes(run.counters()));
        this.receiving = new TimedMeter(
                terms.extent(), System::nanoTime, () -> CounterSums.servedBytes(run.counters(), terms.transport()));
        this.period = (sends ? sending : receiving).period();
        this.progress = new Progress(run.device(), CounterSums::completedBytes);
        this.peerMayStopReceiving =
                terms.operation().usesReceives() && !run.opening().peerIsJroce();
        run.traffic().inbox().begin(terms.messageBytes(), receiving);
        outbox.begin(terms.messageBytes(), sends ? Long.MAX_VALUE : 0, sending);
    }

    void run() throws InterruptedException {
        long discardedBytesBefore = CounterSums.sum(run.counters(), "rx_uc_discarded_bytes");
        FirstPacket firstPacket = new FirstPacket(run.device(), receiving);
        Sender sender = new Sender(run, terms.messageBytes());
        long nowNs = System.nanoTime();
        while (!period.isOver(nowNs)) {
            nowNs = sender.step(nowNs);
            if (receives) {
                firstPacket.look();
            }
            sending.advanceTo(nowNs);
            receiving.advanceTo(nowNs);
            watchStockPeer(nowNs);
        }
        sending.stopAt(nowNs);
        receiving.stopAt(nowNs);
        finishSending(sender);
        long discardedBytes = CounterSums.sum(run.counters(), "rx_uc_discarded_bytes") - discardedBytesBefore;
        if (own().messagesPerSecond() == 0 && !sends && discardedBytes > 0) {
            throw new RunFailure("UC discarded as much in the measured time as it kept, so there is no rate to report. "
                    + discardedBytes + " bytes came in messages that then lost a packet. Give a smaller -s");
        }
        if (own().messagesPerSecond() == 0) {
            throw new RunFailure("no payload " + (sends ? "was delivered" : "arrived")
                    + " in the measured time, so there is no rate to report");
        }
    }

    /** The rate of our own requests, or at an end that sends none, of the peer's. */
    Bandwidth own() {
        return (sends ? sending : receiving).report(terms.messageBytes());
    }

    Bandwidth received() {
        return receiving.report(terms.messageBytes());
    }

    /**
     * Most releases of perftest do not compare {@code -D}. A client says when it has finished, and a server does not.
     */
    private void watchStockPeer(long nowNs) {
        if (run.opening().peerIsJroce() || nowNs < nextLookNs) {
            return;
        }
        nextLookNs = nowNs + LOOK_INTERVAL_NS;
        progress.movedAfterNs(nowNs);
        boolean hasFinished = !run.channel().isClient()
                && !terms.hasPassiveResponder()
                && run.channel().waitingBytes() > 0;
        if (hasFinished && period.hasStarted()) {
            requireNotEarly("finished", nowNs);
        }
    }

    private void finishSending(Sender sender) throws InterruptedException {
        sender.stop();
        UnfinishedRequests unfinished = new UnfinishedRequests(run, progress);
        long endNs = System.nanoTime();
        for (long nowNs = endNs; !outbox.isFinished(); nowNs = sender.step(nowNs)) {
            if (unfinished.mayBeLeft(nowNs)) {
                // Under -b the QPs must go on answering the peer, and the Layout keeps their queues short instead.
                if (terms.readsHoldUpHandshake() && !terms.bidirectional()) {
                    run.lanes().all().forEach(lane -> lane.qp().fail());
                }
                return;
            }
            if (peerMayStopReceiving && nowNs - Math.max(endNs, progress.movedAfterNs(nowNs)) > SLACK_NS) {
                run.lanes().requireHealthy();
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
