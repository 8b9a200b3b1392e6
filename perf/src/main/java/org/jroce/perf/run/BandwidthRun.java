package org.jroce.perf.run;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.measure.ArrivalMeter;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.CountedMeter;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.report.Readings;
import org.jroce.perf.traffic.MessageReceiver;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.perf.traffic.Traffic;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** The data and the barriers of a bandwidth test, in the order that perftest's program for it has them. */
final class BandwidthRun {
    /** After this long without an arrival, the missing UC or UD messages are taken to be lost. */
    private static final long GIVE_UP_NS = TimeUnit.SECONDS.toNanos(1);

    private static final long CHECK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A stock server of validated WRITEs starts its validator only after the handshake, and counts on this pause. */
    private static final Duration VALIDATOR_START = Duration.ofSeconds(2);

    private final RunContext run;
    private final TestParameters test;

    private final Handshake handshake;
    private final Traffic traffic;
    private final MessageSender sender;
    private final MessageReceiver receiver;
    private final boolean sends;
    private final boolean receives;

    private long progressSeen;
    private long lastProgressNs;
    private long nextCheckNs;

    /** @param received the peer's direction, if this end times both because no results are exchanged */
    private record Measured(Bandwidth own, @Nullable Bandwidth received) {}

    BandwidthRun(RunContext run) {
        this.run = run;
        this.test = run.test();

        this.handshake = run.handshake();
        this.traffic = run.traffic();
        this.sender = traffic.sender();
        this.receiver = traffic.receiver();
        this.sends = run.layout().sendDepth() > 0;
        this.receives = run.layout().receiveDepth() > 0;
    }

    void run() throws InterruptedException {
        if (test.hasPassiveResponder()) {
            runOneSided();
        } else {
            for (int size : test.sizes()) {
                runWithActiveResponder(size);
            }
        }
        handshake.barrier("while exchanging the closing signal");
    }

    /** A test with a passive responder, which learns only the result of the last size, after the run. */
    private void runOneSided() throws InterruptedException {
        if (sends
                && test.validates()
                && test.operation().isWrite()
                && !run.peerInfo().peerIsJroce()) {
            traffic.runFor(VALIDATOR_START);
        }
        Bandwidth result = Bandwidth.NONE;
        for (int size : sends ? test.sizes() : List.<Integer>of()) {
            result = measure(size).own;
            run.results().add(result, run.gauges().take());
            run.endSize(size);
        }
        run.startStallMeter();
        handshake.barrier(RunContext.MID_RUN);
        if (!sends) {
            run.readStallMeter();
        }
        Bandwidth requesters = exchangeResults(result);
        if (!sends) {
            run.results().add(requesters, run.gauges().take());
        }
    }

    private void runWithActiveResponder(int size) throws InterruptedException {
        Measured measured = measure(size);
        Readings readings = run.gauges().take();
        boolean isSend = test.operation().isSend();
        if ((test.allSizes() && !isSend) || test.validates()) {
            handshake.barrier(RunContext.MID_RUN);
        }
        if (test.bidirectional()) {
            Bandwidth theirs = measured.received == null ? exchangeResults(measured.own) : measured.received;
            run.results().add(measured.own, theirs, readings);
        } else {
            run.results().add(measured.own, readings);
        }
        if (test.allSizes() && isSend) {
            handshake.barrier(RunContext.MID_RUN);
        }
        run.endSize(size);
    }

    private Bandwidth exchangeResults(Bandwidth own) throws InterruptedException {
        return handshake.exchangeResults(own, run.plan().output().unitBytes());
    }

    private Measured measure(int size) throws InterruptedException {
        Measured measured = test.isTimed() ? measureTimed() : measureCounted(size);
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
        RateLimit rateLimit = run.plan().rateLimit();
        CountedMeter sending = new CountedMeter(
                test.runLength().iterations(),
                test.queuePairs(),
                sends && run.plan().output().shows(Output.Extra.PEAK),
                rateLimit == null ? Double.POSITIVE_INFINITY : rateLimit.messagesPerSecond(size),
                System::nanoTime);
        ArrivalMeter receiving = new ArrivalMeter(run.peerInfo().pathMtuBytes(), System::nanoTime);
        receiver.begin(size, receiving);
        sender.begin(size, sends ? test.runLength().iterations() : 0, sending);
        awaitStart();
        FirstPacket firstPacket = new FirstPacket(run.device(), receiving);
        SendPacer pacer = new SendPacer(run, size);
        for (long nowNs = System.nanoTime(); !sender.isFinished(); ) {
            nowNs = pacer.step(nowNs);
        }
        if (receives) {
            awaitArrivals(size, firstPacket);
        }
        return new Measured(sends ? sending.report(size) : receiving.report(size), null);
    }

    private void awaitStart() throws InterruptedException {
        if (!test.hasPassiveResponder()) {
            handshake.barrier(Handshake.START);
        }
        run.startStallMeter();
    }

    private void awaitArrivals(int size, FirstPacket firstPacket) throws InterruptedException {
        long expected = test.runLength().iterations() * test.queuePairs();
        long nowNs = System.nanoTime();
        lastProgressNs = nowNs;
        while (receiver.arrived() < expected && !hasPeerFinished(nowNs)) {
            nowNs = traffic.poll(Traffic.TICK_NS);
            firstPacket.poll();
        }
        if (receiver.arrived() >= expected) {
            return;
        }
        String shortfall = receiver.arrived() + " of " + expected + " messages of " + size + " bytes arrived";
        if (test.transport() == Transport.RC) {
            throw new RunFailure(
                    run.channel().peer() + " finished when " + shortfall + ". Give both the same -n and -q");
        }
        if (receiver.arrived() == 0 && receiver.otherSize().isPresent() && !test.allSizes()) {
            throw new RunFailure(
                    "the peer sends messages of " + receiver.otherSize().getAsInt() + " bytes, and this end expects "
                            + size + ". Give both the same -s");
        }
        if (receiver.arrived() == 0) {
            throw new RunFailure(run.channel().peer() + " finished, but " + shortfall);
        }
        if (!run.peerInfo().peerIsJroce()) { // With a jroce peer, the Audit reports this.
            run.console().notice("only " + shortfall + ", and " + test.transport() + " sends nothing again");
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
        boolean mayBeLost = test.transport() != Transport.RC && receiver.arrived() > 0;
        return run.channel().isClient()
                ? mayBeLost
                        && quietNs > GIVE_UP_NS + run.negotiation().peerGap().toNanos()
                : run.channel().waitingBytes() > 0 && (test.transport() != Transport.RC || !sends);
    }
}
