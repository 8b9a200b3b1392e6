package org.jroce.perf.run;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.measure.LatencyBuckets;
import org.jroce.perf.measure.LatencyMeter;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.perf.measure.Schedule;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.report.HistogramLog;
import org.jroce.perf.traffic.MessageReceiver;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.perf.traffic.Traffic;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Runs a latency test. A READ or an atomic is timed until its completion. SENDs and WRITEs are answered by the peer,
 * and half the round trip counts.
 *
 * <p>Under a rate limit, the time by which a message left late is added to its sample. Otherwise one slow answer would
 * suppress the samples that should show the delay, an error known as coordinated omission.
 */
final class LatencyRun {
    /** The two ends start {@code -D} at slightly different times, so a shorter silence at the end is normal. */
    private static final long LONGEST_SILENCE_NS = TimeUnit.SECONDS.toNanos(1);

    /** The rate limit counts as reached if the last message is late by less than this share of the run. */
    private static final double LATE_SHARE = 0.05;

    private static final long SETTLE_NS = TimeUnit.MILLISECONDS.toNanos(30);

    private final RunContext run;
    private final TestParameters test;
    private final Traffic traffic;
    private final MessageSender sender;
    private final MessageReceiver receiver;
    private final LatencyBuckets ofAllTests;

    /** Whether this end sends the first message. */
    private final boolean leads;

    LatencyRun(RunContext run) {
        this.run = run;
        this.test = run.test();
        this.traffic = run.traffic();
        this.sender = traffic.sender();
        this.receiver = traffic.receiver();
        this.ofAllTests = run.results().tally().latencies();
        this.leads = test.operation().isWrite() != run.isRequester();
    }

    void run() throws InterruptedException {
        boolean measures = run.isRequester() || test.isPingPong();
        // If the requester has a rate limit, a responder would measure that limit, so it reports nothing.
        boolean reports = run.isRequester() || run.negotiation().peerGap().isZero();
        for (int size : measures ? test.sizes() : List.<Integer>of()) {
            Latency result;
            try (HistogramLog.EachSecond log = reports ? run.results().logEachSecond(size) : null) {
                result = measure(size, log);
            }
            if (reports && result.iterations() == 0) {
                throw new RunFailure("no message was answered in the measured time, so there is no latency to report");
            }
            if (reports) {
                run.results().add(result, run.gauges().take());
                run.endSize(size);
            }
        }
        if (measures && !reports) {
            run.console().notice("the peer set the load, so it alone has the results");
        }
        if (!test.operation().isWrite()) {
            run.startStallMeter();
            run.handshake().barrier(RunContext.MID_RUN);
        }
        if (!measures) {
            run.readStallMeter();
        }
    }

    private Latency measure(int size, HistogramLog.@Nullable EachSecond log) throws InterruptedException {
        long count = test.runLength().messagesPerQp();
        LatencyMeter meter = new LatencyMeter(test.runLength(), System::nanoTime);
        receiver.begin(size, MessageObserver.NONE);
        sender.begin(size, count, MessageObserver.NONE);
        run.handshake().awaitPeerReceives();
        settle();
        run.startStallMeter();
        meter.start();
        exchangeMessages(size, count, meter, log);
        awaitTheLast(count, meter);
        run.readStallMeter();
        return meter.report(size);
    }

    /**
     * The handshake tends to leave two ends on one host on the same core, and the scheduler parts them only after both
     * have been busy for some milliseconds. That is as long as a default run takes.
     */
    private void settle() throws InterruptedException {
        long endNs = System.nanoTime() + Math.min(SETTLE_NS, run.plan().warmUp().toNanos());
        for (long nowNs = System.nanoTime(); nowNs < endNs && !(test.isPingPong() && receiver.hasArrived(1)); ) {
            nowNs = traffic.poll(0);
        }
    }

    private void exchangeMessages(int size, long count, LatencyMeter meter, HistogramLog.@Nullable EachSecond log)
            throws InterruptedException {
        RateLimit rateLimit = run.plan().rateLimit();
        long gapNs = run.plan().tuning().latencyGap().toNanos();
        Schedule schedule = null;
        long startNs = System.nanoTime();
        long postedNs = startNs;
        long lateNs = 0;
        for (long sent = 0; sent < count && awaitTurn(leads ? sent : sent + 1, meter); sent++) {
            long nowNs = System.nanoTime();
            for (long dueNs = nowNs + gapNs; nowNs < dueNs; ) {
                nowNs = traffic.poll(dueNs - nowNs); // As in perftest, the sample includes this wait.
            }
            if (sent > 0) {
                long sampleNs = lateNs + (nowNs - postedNs) / (test.isPingPong() ? 2 : 1);
                ofAllTests.record(sampleNs);
                if (meter.record(sampleNs, nowNs) && log != null) {
                    log.record(sampleNs);
                }
            }
            // The schedule starts once the peer has answered, so the time that it takes to start makes nothing late.
            if (rateLimit != null && sent == 1) {
                schedule = new Schedule(
                        rateLimit.messagesPerSecond(size),
                        Math.max(1, rateLimit.burstMessages()),
                        Long.MAX_VALUE,
                        nowNs);
            }
            if (schedule != null) {
                while (nowNs < schedule.dueNs() && !meter.isOver(nowNs)) {
                    nowNs = traffic.poll(schedule.dueNs() - nowNs);
                }
                lateNs = Math.max(0, nowNs - schedule.dueNs());
                schedule.onSent(1, nowNs);
            }
            postedNs = nowNs;
            sender.postNext();
        }
        requireAnswersToTheEnd(System.nanoTime() - postedNs);
        if (lateNs > LATE_SHARE * (postedNs - startNs)) {
            run.console()
                    .notice("the load was not reached with one message in flight: the last left "
                            + TimeUnit.NANOSECONDS.toMicros(lateNs) + " us late, and the samples hold that wait");
        }
    }

    /**
     * Fails a timed ping-pong that stopped early, which would otherwise wait until its time is over and report success.
     * That happens after one lost UC or UD message, or if a stock peer has a shorter {@code -D}.
     */
    private void requireAnswersToTheEnd(long silentNs) {
        boolean reliable = test.transport() == Transport.RC;
        RunLength runLength = test.runLength();
        if (!test.isTimed() || !test.isPingPong() || (reliable && run.peerInfo().peerIsJroce())) {
            return;
        }
        RateLimit rateLimit = run.plan().tuning().rateLimit();
        Duration gaps = run.negotiation()
                .peerGap()
                .plus(rateLimit == null ? Duration.ZERO : rateLimit.longestGap(test))
                .plus(run.plan().tuning().latencyGap().multipliedBy(2));
        long allowedNs = reliable
                ? LONGEST_SILENCE_NS + TimeUnit.SECONDS.toNanos(runLength.marginSeconds())
                : Math.min(LONGEST_SILENCE_NS, TimeUnit.SECONDS.toNanos(runLength.seconds()) / 2);
        if (silentNs - gaps.toNanos() > allowedNs) {
            throw new RunFailure("no answer came in the last " + TimeUnit.NANOSECONDS.toMillis(silentNs) + " ms. "
                    + (reliable
                            ? "The peer has a shorter -D, or has stalled"
                            : "A message was lost, which " + test.transport()
                                    + " does not send again, or the peer has stalled"));
        }
    }

    /** Waits for room to send, and for this many of the peer's messages. False if the time is over first. */
    private boolean awaitTurn(long arrivals, LatencyMeter meter) throws InterruptedException {
        long nowNs = System.nanoTime();
        while (!meter.isOver(nowNs)) {
            if (sender.hasRoom() && (arrivals == 0 || !test.isPingPong() || receiver.hasArrived(arrivals))) {
                return true;
            }
            nowNs = traffic.poll(Traffic.TICK_NS);
        }
        return false;
    }

    /** Waits for the last messages. A stock peer may exit before it acknowledges our last WRITE. */
    private void awaitTheLast(long count, LatencyMeter meter) throws InterruptedException {
        while (test.isPingPong() && !receiver.hasArrived(count) && !meter.isOver(System.nanoTime())) {
            traffic.poll(Traffic.TICK_NS);
        }
        UnfinishedRequests unfinished =
                new UnfinishedRequests(run, new ProgressMonitor(traffic::deviceCounters, CounterSums::completedBytes));
        for (long nowNs = System.nanoTime(); !sender.isIdle() && !run.channel().isClosedByPeer(); ) {
            if (test.isTimed() && unfinished.mayBeAbandoned(nowNs)) {
                return;
            }
            nowNs = traffic.poll(Traffic.TICK_NS);
        }
    }
}
