package org.jroce.perf.run;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.RunFailure;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.measure.ArrivalMeter;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.CountedMeter;
import org.jroce.perf.measure.Meter;
import org.jroce.perf.measure.Observer;
import org.jroce.perf.measure.Schedule;
import org.jroce.perf.measure.TimedMeter;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Operation;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Inbox;
import org.jroce.perf.traffic.Outbox;
import org.jroce.perf.traffic.Traffic;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** The data and the barriers of a bandwidth test, in the order that perftest's program for it has them. */
final class BandwidthRun {
    /** As in the engine's pacer. */
    private static final long CATCH_UP_NS = TimeUnit.MILLISECONDS.toNanos(250);

    /** After this long without any, messages that nothing would send again are taken for lost. */
    private static final long GIVE_UP_NS = TimeUnit.SECONDS.toNanos(1);

    private static final double SLOWEST_PACE_BPS = 1000;

    private static final long LOOK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Run run;
    private final Terms terms;
    private final Extent extent;
    private final Handshake handshake;
    private final Traffic traffic;
    private final Outbox outbox;
    private final Inbox inbox;
    private final @Nullable Load load;
    private final boolean sends;
    private final boolean receives;

    private @Nullable Schedule schedule;

    /** The payload rate at which a message's packets leave; infinite if they are not spread. */
    private double spreadBps = Double.POSITIVE_INFINITY;

    private long progressSeen;
    private long lastProgressNs;
    private long nextLookNs;

    BandwidthRun(Run run) {
        this.run = run;
        this.terms = run.terms();
        this.extent = terms.extent();
        this.handshake = run.handshake();
        this.traffic = run.traffic();
        this.outbox = traffic.outbox();
        this.inbox = traffic.inbox();
        this.load = run.plan().load();
        this.sends = run.lanes().layout().sendDepth() > 0;
        this.receives = run.lanes().layout().receiveDepth() > 0;
    }

    void run() throws InterruptedException {
        if (extent.kind() == Extent.Kind.ENDLESS) {
            runEndlessly();
            return;
        }
        if (terms.hasPassiveServer()) {
            runOneSided();
        } else {
            for (int size : terms.sizes()) {
                runInStep(size);
            }
        }
        handshake.barrier("while exchanging the closing signal");
    }

    /** The server learns of the run only when it is over, and then of its last size. */
    private void runOneSided() throws InterruptedException {
        Bandwidth result = Bandwidth.NONE;
        for (int size : sends ? terms.sizes() : List.<Integer>of()) {
            result = measure(size, false);
            run.results().add(result);
        }
        run.startStallMeter();
        handshake.barrier(Run.MID_RUN);
        if (!sends) {
            run.readStallMeter();
        }
        Bandwidth clients = tradeResults(result);
        if (!sends) {
            run.results().add(clients);
        }
    }

    private void runInStep(int size) throws InterruptedException {
        Bandwidth result = measure(size, true);
        boolean isSend = terms.operation() == Operation.SEND;
        if (terms.allSizes() && !isSend) {
            handshake.barrier(Run.MID_RUN);
        }
        if (terms.bidirectional() && !(receives && extent.kind() == Extent.Kind.TIMED)) {
            result = result.plus(tradeResults(result));
        }
        if (terms.allSizes() && isSend) {
            handshake.barrier(Run.MID_RUN);
        }
        run.results().add(result);
    }

    private Bandwidth tradeResults(Bandwidth own) throws InterruptedException {
        return handshake.tradeResults(own, run.plan().output().unitBytes());
    }

    private Bandwidth measure(int size, boolean afterBarrier) throws InterruptedException {
        boolean timed = extent.kind() == Extent.Kind.TIMED;
        Meter sending = timed ? new TimedMeter(extent, System::nanoTime) : countedMeter(size);
        Meter receiving = timed ? new TimedMeter(extent, System::nanoTime) : new ArrivalMeter(System::nanoTime);
        begin(size, sending, receiving, afterBarrier);
        long nowNs = System.nanoTime();
        while (timed ? !(sends ? sending : receiving).isOver(nowNs) : sends && !outbox.isFinished()) {
            nowNs = step(nowNs);
        }
        if (timed) {
            finishSending();
        } else if (receives) {
            awaitArrivals(size);
        }
        run.readStallMeter();
        if (sends && receives && timed) {
            return sending.report(size).plus(receiving.report(size)); // No results are traded in this case.
        }
        return (sends ? sending : receiving).report(size);
    }

    private Meter countedMeter(int size) {
        return new CountedMeter(
                extent.iterations(),
                terms.queuePairs(),
                sends && run.plan().output().shows(Output.Extra.PEAK),
                load == null ? Double.POSITIVE_INFINITY : load.messagesPerSecond(size),
                System::nanoTime);
    }

    private void begin(int size, Observer sending, Observer receiving, boolean afterBarrier)
            throws InterruptedException {
        inbox.begin(size, receiving);
        outbox.begin(size, sends ? extent.messagesPerQp() : 0, sending);
        if (afterBarrier) {
            handshake.barrier("while exchanging the start signal");
        }
        if (load != null) {
            schedule = scheduleFor(load, size);
        }
        run.startStallMeter();
    }

    /**
     * Without a burst size each QP gets a message in turn, and the NIC spreads its packets over the time to the next.
     */
    private Schedule scheduleFor(Load load, int size) {
        double perSecond = load.messagesPerSecond(size);
        boolean spreads = load.burstMessages() == 0;
        if (spreads && terms.transport() != Transport.UD && !terms.operation().fetchesData()) {
            double bitsPerSecond = 8.0 * size * perSecond;
            boolean paces = size > run.opening().pathMtuBytes() && bitsPerSecond >= SLOWEST_PACE_BPS;
            spreadBps = paces ? bitsPerSecond : Double.POSITIVE_INFINITY;
            run.lanes().all().forEach(lane -> lane.qp().pace(spreadBps));
        }
        return new Schedule(perSecond, Math.max(1, load.burstMessages()), CATCH_UP_NS, System.nanoTime());
    }

    /** Posts what is due, runs the NIC a little, and returns the time. */
    private long step(long nowNs) throws InterruptedException {
        while (outbox.hasRoom()) {
            if (schedule == null) {
                outbox.postNext();
            } else if (schedule.dueNs() <= nowNs) {
                if (terms.queuePairs() > 1 && spreadBps != Double.POSITIVE_INFINITY) {
                    outbox.nextQp().pace(spreadBps); // Anew, or it would make up for the turns of the others.
                }
                schedule.onSent(outbox.postNext(), nowNs);
            } else {
                return traffic.turn(schedule.dueNs() - nowNs);
            }
        }
        return traffic.turn(Traffic.TICK_NS);
    }

    /** A stock receiver stops taking messages when its own time is up, so the last of ours may never complete. */
    private void finishSending() throws InterruptedException {
        outbox.stop();
        schedule = null;
        boolean mayGiveUp = terms.operation().usesReceives() && !run.opening().peerIsJroce();
        long nowNs = System.nanoTime();
        lastProgressNs = nowNs;
        while (!outbox.isFinished() && !(mayGiveUp && quietNs(outbox.completed(), nowNs) > GIVE_UP_NS)) {
            nowNs = step(nowNs);
        }
    }

    private void awaitArrivals(int size) throws InterruptedException {
        long expected = extent.iterations() * terms.queuePairs();
        long nowNs = System.nanoTime();
        lastProgressNs = nowNs;
        while (inbox.arrived() < expected && !hasPeerFinished(nowNs)) {
            nowNs = traffic.turn(Traffic.TICK_NS);
        }
        if (inbox.arrived() >= expected) {
            return;
        }
        String shortfall = inbox.arrived() + " of " + expected + " messages of " + size + " bytes arrived";
        if (terms.transport() == Transport.RC) {
            throw new RunFailure(
                    run.channel().peer() + " finished when " + shortfall + ". Give both the same -n and -q");
        }
        if (inbox.arrived() == 0 && inbox.otherSize().isPresent() && !terms.allSizes()) {
            throw new RunFailure(
                    "the peer sends messages of " + inbox.otherSize().getAsInt() + " bytes, and this end expects "
                            + size + ". Give both the same -s");
        }
        if (inbox.arrived() == 0) {
            throw new RunFailure(run.channel().peer() + " finished, but " + shortfall);
        }
        if (!run.opening().peerIsJroce()) { // With one, the audit says it.
            run.console().notice("only " + shortfall + ", and " + terms.transport() + " sends nothing again");
        }
    }

    /** A client says when it has finished. A server waits for the client to speak first, so only silence shows. */
    private boolean hasPeerFinished(long nowNs) {
        long quietNs = quietNs(inbox.arrived(), nowNs);
        if (quietNs < GIVE_UP_NS || nowNs < nextLookNs) {
            return false;
        }
        nextLookNs = nowNs + LOOK_INTERVAL_NS;
        boolean mayBeLost = terms.transport() != Transport.RC && inbox.arrived() > 0;
        return run.isClient()
                ? mayBeLost && quietNs > GIVE_UP_NS + run.agreement().peerGap().toNanos()
                : run.channel().waitingBytes() > 0 && (terms.transport() != Transport.RC || !sends);
    }

    private long quietNs(long progress, long nowNs) {
        if (progress != progressSeen) {
            progressSeen = progress;
            lastProgressNs = nowNs;
        }
        return nowNs - lastProgressNs;
    }

    /** Prints a row for each interval, until the user ends it here, or for a server at the client. */
    private void runEndlessly() throws InterruptedException {
        int size = terms.messageBytes();
        begin(size, Observer.NONE, Observer.NONE, terms.operation().usesReceives());
        long rowNs = TimeUnit.SECONDS.toNanos(extent.seconds());
        long rowStartNs = System.nanoTime();
        long messagesBefore = 0;
        for (long nowNs = rowStartNs; !hasClientLeft(nowNs); nowNs = step(nowNs)) {
            if (nowNs - rowStartNs >= rowNs) {
                long messages =
                        outbox.completed() + Audit.messagesServed(run.lanes().counters());
                double perSecond = (messages - messagesBefore) * 1e9 / (nowNs - rowStartNs);
                run.results().add(new Bandwidth(size, messages - messagesBefore, 0, perSecond));
                run.readStallMeter();
                messagesBefore = messages;
                rowStartNs = nowNs;
            }
        }
    }

    private boolean hasClientLeft(long nowNs) {
        if (run.isClient() || nowNs < nextLookNs) {
            return false;
        }
        nextLookNs = nowNs + LOOK_INTERVAL_NS;
        return run.channel().isClosedByPeer();
    }
}
