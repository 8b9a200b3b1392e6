package org.jroce.perf.run;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.measure.LatencyMeter;
import org.jroce.perf.measure.Observer;
import org.jroce.perf.measure.Schedule;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Inbox;
import org.jroce.perf.traffic.Outbox;
import org.jroce.perf.traffic.Traffic;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;

/**
 * The data and the barriers of a latency test. A READ or an atomic is timed to its completion. SENDs and WRITEs go to
 * and fro, and half the round trip counts.
 *
 * <p>Under a set load a message that could not leave on time has its wait added. Otherwise one slow answer would hold
 * back the very samples that show how slow it was: coordinated omission.
 */
final class LatencyRun {
    /** The ends' clocks for {@code -D} start a little apart, so a shorter silence at the end means nothing. */
    private static final long LONGEST_SILENCE_NS = TimeUnit.SECONDS.toNanos(1);

    /** A load counts as reached if the last message is late by less than this share of the run. */
    private static final double LATE_SHARE = 0.05;

    private final Run run;
    private final Terms terms;
    private final Traffic traffic;
    private final Outbox outbox;
    private final Inbox inbox;

    /** Whether this end sends the first message. */
    private final boolean leads;

    LatencyRun(Run run) {
        this.run = run;
        this.terms = run.terms();
        this.traffic = run.traffic();
        this.outbox = traffic.outbox();
        this.inbox = traffic.inbox();
        this.leads = terms.operation().isWrite() != run.isRequester();
    }

    void run() throws InterruptedException {
        boolean measures = run.isRequester() || terms.isPingPong();
        // The gaps between a responder's answers to a set load are those of the load.
        boolean reports = run.isRequester() || run.agreement().peerGap().isZero();
        for (int size : measures ? terms.sizes() : List.<Integer>of()) {
            Latency result = measure(size);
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
        if (!terms.operation().isWrite()) {
            run.startStallMeter();
            run.handshake().barrier(Run.MID_RUN);
        }
        if (!measures) {
            run.readStallMeter();
        }
    }

    private Latency measure(int size) throws InterruptedException {
        long count = terms.extent().messagesPerQp();
        LatencyMeter meter = new LatencyMeter(terms.extent(), System::nanoTime);
        inbox.begin(size, Observer.NONE);
        outbox.begin(size, count, Observer.NONE);
        run.handshake().awaitPeerReceives();
        run.startStallMeter();
        meter.start();
        exchangeMessages(size, count, meter);
        awaitTheLast(count, meter);
        run.readStallMeter();
        return meter.report(size);
    }

    private void exchangeMessages(int size, long count, LatencyMeter meter) throws InterruptedException {
        Load load = run.plan().load();
        long gapNs = run.plan().tuning().latencyGap().toNanos();
        Schedule schedule = null;
        long startNs = System.nanoTime();
        long postedNs = startNs;
        long lateNs = 0;
        for (long sent = 0; sent < count && awaitTurn(leads ? sent : sent + 1, meter); sent++) {
            long nowNs = System.nanoTime();
            for (long dueNs = nowNs + gapNs; nowNs < dueNs; ) {
                nowNs = traffic.turn(dueNs - nowNs); // As in perftest, the sample includes this wait.
            }
            if (sent > 0) {
                meter.record(lateNs + (nowNs - postedNs) / (terms.isPingPong() ? 2 : 1), nowNs);
            }
            // The schedule starts once the peer has answered, so the time that it takes to start makes nothing late.
            if (load != null && sent == 1) {
                schedule = new Schedule(
                        load.messagesPerSecond(size), Math.max(1, load.burstMessages()), Long.MAX_VALUE, nowNs);
            }
            if (schedule != null) {
                while (nowNs < schedule.dueNs() && !meter.isOver(nowNs)) {
                    nowNs = traffic.turn(schedule.dueNs() - nowNs);
                }
                lateNs = Math.max(0, nowNs - schedule.dueNs());
                schedule.onSent(1, nowNs);
            }
            postedNs = nowNs;
            outbox.postNext();
        }
        requireAnswersToTheEnd(System.nanoTime() - postedNs);
        if (lateNs > LATE_SHARE * (postedNs - startNs)) {
            run.console()
                    .notice("the load was not reached with one message in flight: the last left "
                            + TimeUnit.NANOSECONDS.toMicros(lateNs) + " us late, and the samples hold that wait");
        }
    }

    /**
     * A timed ping-pong would sit out its time in silence after one lost message on UC or UD, and also if a stock peer
     * has a shorter {@code -D}.
     */
    private void requireAnswersToTheEnd(long silentNs) {
        boolean reliable = terms.transport() == Transport.RC;
        Extent extent = terms.extent();
        if (!terms.isTimed()
                || !terms.isPingPong()
                || (reliable && run.opening().peerIsJroce())) {
            return;
        }
        Load load = run.plan().tuning().load();
        Duration gaps = run.agreement()
                .peerGap()
                .plus(load == null ? Duration.ZERO : load.longestGap(terms))
                .plus(run.plan().tuning().latencyGap().multipliedBy(2));
        long allowedNs = reliable
                ? LONGEST_SILENCE_NS + TimeUnit.SECONDS.toNanos(extent.marginSeconds())
                : Math.min(LONGEST_SILENCE_NS, TimeUnit.SECONDS.toNanos(extent.seconds()) / 2);
        if (silentNs - gaps.toNanos() > allowedNs) {
            throw new RunFailure("no answer came in the last " + TimeUnit.NANOSECONDS.toMillis(silentNs) + " ms. "
                    + (reliable
                            ? "The peer has a shorter -D, or has stalled"
                            : "A message was lost, which " + terms.transport()
                                    + " does not send again, or the peer has stalled"));
        }
    }

    /** Waits for room to send, and for this many of the peer's messages. False if the time is over first. */
    private boolean awaitTurn(long arrivals, LatencyMeter meter) throws InterruptedException {
        long nowNs = System.nanoTime();
        while (!meter.isOver(nowNs)) {
            if (outbox.hasRoom() && (arrivals == 0 || !terms.isPingPong() || inbox.hasArrived(arrivals))) {
                return true;
            }
            nowNs = traffic.turn(Traffic.TICK_NS);
        }
        return false;
    }

    /** A stock peer leaves as soon as it has our last WRITE, and may take the ACK with it. */
    private void awaitTheLast(long count, LatencyMeter meter) throws InterruptedException {
        while (terms.isPingPong() && !inbox.hasArrived(count) && !meter.isOver(System.nanoTime())) {
            traffic.turn(Traffic.TICK_NS);
        }
        UnfinishedRequests unfinished =
                new UnfinishedRequests(run, new Progress(run.device(), CounterSums::completedBytes));
        for (long nowNs = System.nanoTime(); !outbox.isIdle() && !run.channel().isClosedByPeer(); ) {
            if (terms.isTimed() && unfinished.mayBeLeft(nowNs)) {
                return;
            }
            nowNs = traffic.turn(Traffic.TICK_NS);
        }
    }
}
