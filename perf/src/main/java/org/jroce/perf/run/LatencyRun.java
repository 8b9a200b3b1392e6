package org.jroce.perf.run;

import java.util.List;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.measure.LatencyMeter;
import org.jroce.perf.measure.Observer;
import org.jroce.perf.measure.Schedule;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Inbox;
import org.jroce.perf.traffic.Outbox;
import org.jroce.perf.traffic.Traffic;

/**
 * The data and the barriers of a latency test. A READ or an atomic is timed to its completion. SENDs and WRITEs go to
 * and fro, and half the round trip counts.
 *
 * <p>Under a set load a message that could not leave on time has its wait added. Otherwise one slow answer would hold
 * back the very samples that show how slow it was: coordinated omission.
 */
final class LatencyRun {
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
        this.leads = terms.operation().isWrite() != run.isClient();
    }

    void run() throws InterruptedException {
        boolean measures = run.isClient() || terms.isPingPong();
        // The gaps between a server's answers to a set load are those of the load.
        boolean reports = run.isClient() || run.agreement().peerGap().isZero();
        for (int size : measures ? terms.sizes() : List.<Integer>of()) {
            Latency result = measure(size);
            if (reports) {
                run.results().add(result);
            }
        }
        if (measures && !reports) {
            run.console().notice("the client set the load, so it alone has the results");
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
        if (terms.operation().usesReceives()) {
            run.handshake().barrier("while exchanging the start signal");
        }
        run.startStallMeter();
        meter.start();
        exchangeMessages(size, count, meter);
        awaitTheLast(count, meter);
        run.readStallMeter();
        return meter.report(size);
    }

    private void exchangeMessages(int size, long count, LatencyMeter meter) throws InterruptedException {
        Load load = run.plan().load();
        Schedule schedule = null;
        long postedNs = 0;
        long lateNs = 0;
        for (long sent = 0; sent < count && awaitTurn(leads ? sent : sent + 1, meter); sent++) {
            long nowNs = System.nanoTime();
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
    }

    /** Waits for our last message to complete and for this many of the peer's. False if the time is over first. */
    private boolean awaitTurn(long arrivals, LatencyMeter meter) throws InterruptedException {
        long nowNs = System.nanoTime();
        while (!meter.isOver(nowNs)) {
            if (outbox.isIdle() && (arrivals == 0 || !terms.isPingPong() || inbox.hasArrived(arrivals))) {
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
        while (!outbox.isIdle() && !run.channel().isClosedByPeer()) {
            traffic.turn(Traffic.TICK_NS);
        }
    }
}
