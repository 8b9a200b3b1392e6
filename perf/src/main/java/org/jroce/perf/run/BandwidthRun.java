package org.jroce.perf.run;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.measure.ArrivalMeter;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.CountedMeter;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.report.Readings;
import org.jroce.perf.traffic.Inbox;
import org.jroce.perf.traffic.Outbox;
import org.jroce.perf.traffic.Traffic;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** The data and the barriers of a bandwidth test, in the order that perftest's program for it has them. */
final class BandwidthRun {
    /** After this long without any, messages that nothing would send again are taken for lost. */
    private static final long GIVE_UP_NS = TimeUnit.SECONDS.toNanos(1);

    private static final long LOOK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A stock server of validated WRITEs starts its validator only after the handshake, and counts on this pause. */
    private static final Duration VALIDATOR_START = Duration.ofSeconds(2);

    private final Run run;
    private final Terms terms;

    private final Handshake handshake;
    private final Traffic traffic;
    private final Outbox outbox;
    private final Inbox inbox;
    private final boolean sends;
    private final boolean receives;

    private long progressSeen;
    private long lastProgressNs;
    private long nextLookNs;

    /** @param received the peer's direction, if this end times both because no results are traded */
    private record Measured(Bandwidth own, @Nullable Bandwidth received) {}

    BandwidthRun(Run run) {
        this.run = run;
        this.terms = run.terms();

        this.handshake = run.handshake();
        this.traffic = run.traffic();
        this.outbox = traffic.outbox();
        this.inbox = traffic.inbox();
        this.sends = run.layout().sendDepth() > 0;
        this.receives = run.layout().receiveDepth() > 0;
    }

    void run() throws InterruptedException {
        if (terms.hasPassiveResponder()) {
            runOneSided();
        } else {
            for (int size : terms.sizes()) {
                runInStep(size);
            }
        }
        handshake.barrier("while exchanging the closing signal");
    }

    /** The responder learns of the run only when it is over, and then of its last size. */
    private void runOneSided() throws InterruptedException {
        if (sends
                && terms.validates()
                && terms.operation().isWrite()
                && !run.opening().peerIsJroce()) {
            traffic.runFor(VALIDATOR_START);
        }
        Bandwidth result = Bandwidth.NONE;
        for (int size : sends ? terms.sizes() : List.<Integer>of()) {
            result = measure(size).own;
            run.results().add(result, run.gauges().take());
            run.endSize(size);
        }
        run.startStallMeter();
        handshake.barrier(Run.MID_RUN);
        if (!sends) {
            run.readStallMeter();
        }
        Bandwidth requesters = tradeResults(result);
        if (!sends) {
            run.results().add(requesters, run.gauges().take());
        }
    }

    private void runInStep(int size) throws InterruptedException {
        Measured measured = measure(size);
        Readings readings = run.gauges().take();
        boolean isSend = terms.operation().isSend();
        if ((terms.allSizes() && !isSend) || terms.validates()) {
            handshake.barrier(Run.MID_RUN);
        }
        if (terms.bidirectional()) {
            Bandwidth theirs = measured.received == null ? tradeResults(measured.own) : measured.received;
            run.results().add(measured.own, theirs, readings);
        } else {
            run.results().add(measured.own, readings);
        }
        if (terms.allSizes() && isSend) {
            handshake.barrier(Run.MID_RUN);
        }
        run.endSize(size);
    }

    private Bandwidth tradeResults(Bandwidth own) throws InterruptedException {
        return handshake.tradeResults(own, run.plan().output().unitBytes());
    }

    private Measured measure(int size) throws InterruptedException {
        Measured measured = terms.isTimed() ? measureTimed() : measureCounted(size);
        run.readStallMeter();
        return measured;
    }

    private Measured measureTimed() throws InterruptedException {
        TimedRun timed = new TimedRun(run);
        awaitStart();
        timed.run();
        return new Measured(timed.own(), sends && receives ? timed.received() : null);
    }

    private Measured measureCounted(int size) throws InterruptedException {
        Load load = run.plan().load();
        CountedMeter sending = new CountedMeter(
                terms.extent().iterations(),
                terms.queuePairs(),
                sends && run.plan().output().shows(Output.Extra.PEAK),
                load == null ? Double.POSITIVE_INFINITY : load.messagesPerSecond(size),
                System::nanoTime);
        ArrivalMeter receiving = new ArrivalMeter(run.opening().pathMtuBytes(), System::nanoTime);
        inbox.begin(size, receiving);
        outbox.begin(size, sends ? terms.extent().iterations() : 0, sending);
        awaitStart();
        FirstPacket firstPacket = new FirstPacket(run.device(), receiving);
        Sender sender = new Sender(run, size);
        for (long nowNs = System.nanoTime(); !outbox.isFinished(); ) {
            nowNs = sender.step(nowNs);
        }
        if (receives) {
            awaitArrivals(size, firstPacket);
        }
        return new Measured(sends ? sending.report(size) : receiving.report(size), null);
    }

    private void awaitStart() throws InterruptedException {
        if (!terms.hasPassiveResponder()) {
            handshake.barrier(Handshake.START);
        }
        run.startStallMeter();
    }

    private void awaitArrivals(int size, FirstPacket firstPacket) throws InterruptedException {
        long expected = terms.extent().iterations() * terms.queuePairs();
        long nowNs = System.nanoTime();
        lastProgressNs = nowNs;
        while (inbox.arrived() < expected && !hasPeerFinished(nowNs)) {
            nowNs = traffic.turn(Traffic.TICK_NS);
            firstPacket.look();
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
        if (inbox.arrived() != progressSeen) {
            progressSeen = inbox.arrived();
            lastProgressNs = nowNs;
        }
        long quietNs = nowNs - lastProgressNs;
        if (quietNs < GIVE_UP_NS || nowNs < nextLookNs) {
            return false;
        }
        nextLookNs = nowNs + LOOK_INTERVAL_NS;
        boolean mayBeLost = terms.transport() != Transport.RC && inbox.arrived() > 0;
        return run.channel().isClient()
                ? mayBeLost && quietNs > GIVE_UP_NS + run.agreement().peerGap().toNanos()
                : run.channel().waitingBytes() > 0 && (terms.transport() != Transport.RC || !sends);
    }
}
