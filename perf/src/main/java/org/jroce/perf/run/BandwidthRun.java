package org.jroce.perf.run;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.measure.ArrivalMeter;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.CountedMeter;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.report.Readings;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** The data and the barriers of a bandwidth test, in the order that perftest's program for it has them. */
final class BandwidthRun {
    /** A stock server of validated WRITEs starts its validator only after the handshake, and counts on this pause. */
    private static final Duration VALIDATOR_START = Duration.ofSeconds(2);

    private final RunContext run;
    private final TestParameters test;

    private final Handshake handshake;
    private final Engines engines;
    private final boolean sends;
    private final boolean receives;

    /** @param received the peer's direction, if this end times both because no results are exchanged */
    private record Measured(Bandwidth own, @Nullable Bandwidth received) {}

    BandwidthRun(RunContext run) {
        this.run = run;
        this.test = run.test();

        this.handshake = run.handshake();
        this.engines = run.engines();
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
            run.traffic().runFor(VALIDATOR_START);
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
        AtomicBoolean timeIsOver = new AtomicBoolean();
        List<TimedRun> parts = run.forEachEngine().stream()
                .map(each -> new TimedRun(each, timeIsOver))
                .toList();
        engines.onEach(parts, TimedRun::begin);
        awaitStart();
        engines.onEach(parts, TimedRun::run);
        return new Measured(TimedRun.own(parts), sends && receives ? TimedRun.received(parts) : null);
    }

    private Measured measureCounted(int size) throws InterruptedException {
        List<CountedRun> parts = run.forEachEngine().stream()
                .map(each -> new CountedRun(each, size))
                .toList();
        engines.onEach(parts, CountedRun::begin);
        awaitStart();
        engines.onEach(parts, CountedRun::run);
        if (receives) {
            judgeArrivals(size);
        }
        return new Measured(
                sends
                        ? CountedMeter.report(
                                parts.stream().map(part -> part.sending).toList(), size)
                        : ArrivalMeter.report(
                                parts.stream().map(part -> part.receiving).toList(), size),
                null);
    }

    private void awaitStart() throws InterruptedException {
        if (!test.hasPassiveResponder()) {
            handshake.barrier(Handshake.START);
        }
        run.startStallMeter();
    }

    private void judgeArrivals(int size) {
        long arrived = engines.arrived();
        long expected = test.runLength().iterations() * test.queuePairs();
        if (arrived >= expected) {
            return;
        }
        String shortfall = arrived + " of " + expected + " messages of " + size + " bytes arrived";
        if (test.transport() == Transport.RC) {
            throw new RunFailure(
                    run.channel().peer() + " finished when " + shortfall + ". Give both the same -n and -q");
        }
        OptionalInt otherSize = run.traffic().receiver().otherSize();
        if (arrived == 0 && otherSize.isPresent() && !test.allSizes()) {
            throw new RunFailure("the peer sends messages of " + otherSize.getAsInt() + " bytes, and this end expects "
                    + size + ". Give both the same -s");
        }
        if (arrived == 0) {
            throw new RunFailure(run.channel().peer() + " finished, but " + shortfall);
        }
        if (!run.peerInfo().peerIsJroce()) { // With a jroce peer, the Audit reports this.
            run.console().notice("only " + shortfall + ", and " + test.transport() + " sends nothing again");
        }
    }
}
