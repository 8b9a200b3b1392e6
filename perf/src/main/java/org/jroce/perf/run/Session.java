package org.jroce.perf.run;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.Negotiation;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.measure.Progress;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.Traffic;
import org.jroce.perf.traffic.ValidationLayout;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jspecify.annotations.Nullable;

/** One test with one peer: negotiate, connect the QPs, measure, compare counts and disconnect. */
record Session(
        Plan plan,
        TestDevice testDevice,
        TestCounters counters,
        MemoryBudget.Reservation memory,
        ControlChannel channel,
        @Nullable CmControlListener listener,
        Results results,
        Console console) {
    /** Our last ACKs may be lost, so the NIC keeps answering resends until the peer leaves, for at most this long. */
    private static final Duration LINGER = Duration.ofSeconds(3);

    private static final Duration LINGER_STEP = Duration.ofMillis(1);
    private static final long SLOW_TO_ALLOCATE_BYTES = 256 << 20;
    private static final Duration REFUSAL_WAIT = Duration.ofMillis(100);

    void run() throws InterruptedException {
        channel.setIdleAction(testDevice::runFor);
        PeerInfo peerInfo = PeerInfo.exchange(
                channel, plan.control(), testDevice.pathMtuBytes(), plan.test().validates());
        Negotiation negotiation = Negotiation.reach(channel, peerInfo, plan);
        testDevice.fitTo(peerInfo.pathMtuBytes());
        Device device = testDevice.device();
        InetAddress address = addressForQps(negotiation.test());
        if (address.isLoopbackAddress()
                && !channel.peerAddress().equals(channel.localAddress())
                && !channel.peerAddress().isLoopbackAddress()) {
            throw new RunFailure(channel.peer() + " is another host, which " + device.name() + " does not lead to");
        }
        Layout layout = Layout.of(negotiation.test(), plan.tuning(), plan.isRequester(), peerInfo.cycleBufferBytes());
        Optional<String> shortage = memory.tryTake(layout.memoryBytes());
        if (shortage.isPresent()) {
            throw channel.refuse(shortage.get(), peerInfo.peerIsJroce());
        }
        noticeRefusal(layout);
        try (Engines engines = new Engines(testDevice, address, layout)) {
            counters.follow(engines);
            try {
                runOn(engines, peerInfo, negotiation);
            } finally {
                channel.setIdleAction(testDevice::runFor); // The channel must not keep the buffers alive.
                counters.keep();
            }
        }
        if (plan.isRequester() || !negotiation.test().hasPassiveResponder()) {
            results.requireMinimum();
        }
    }

    /** A server refuses as soon as it knows the test, and a client would see that only after it has allocated. */
    private void noticeRefusal(Layout layout) throws InterruptedException {
        if (channel.isClient() && layout.memoryBytes() > SLOW_TO_ALLOCATE_BYTES) {
            for (long startNs = System.nanoTime(); System.nanoTime() - startNs < REFUSAL_WAIT.toNanos(); ) {
                if (channel.isClosedByPeer()) {
                    throw channel.gone("after the test parameters were exchanged");
                }
                testDevice.runFor(LINGER_STEP);
            }
        }
    }

    private void runOn(Engines engines, PeerInfo peerInfo, Negotiation negotiation) throws InterruptedException {
        Traffic traffic = engines.all().get(0);
        channel.setIdleAction(traffic::runFor);
        Handshake handshake = new Handshake(
                channel, peerInfo, negotiation.test(), plan.control().peerTimeout());
        Gauges gauges = new Gauges(plan.output(), engines::deviceCounters);
        RunContext run = new RunContext(
                plan, negotiation, peerInfo, channel, handshake, engines, traffic, gauges, results, console);
        QpConnector connector = new QpConnector(run, listener);
        FailureReport failureReport = new FailureReport(run, engines.deviceCounters(), testDevice::runFor);
        Progress atStart = run.progress(run.countersOfAllEngines());
        try (Tally.RunningTest tallied = results.tally()
                        .follow(() -> run.progress(run.countersOfAllEngines()).since(atStart));
                LiveLine liveLine = new LiveLine(run)) {
            measure(run, connector, liveLine);
        } catch (RunFailure e) {
            throw channel.wasRefused() ? e : failureReport.of(e);
        } catch (DeviceException | ConnectionException e) {
            failureReport.tellPeer(e);
            throw e;
        }
        // A peer may wait for our DREQ before it leaves. Only write_lat has no closing barrier to make that safe.
        if (run.test().metric() == Metric.BANDWIDTH || !run.test().operation().isWrite()) {
            connector.disconnect();
        }
        linger(traffic, peerInfo);
        connector.disconnect();
        channel.finish();
        waitBeforeRelease();
    }

    private void waitBeforeRelease() throws InterruptedException {
        Duration time = plan.tuning().waitBeforeRelease();
        if (!time.isZero()) {
            results.onWaitBeforeRelease(time);
        }
        for (long endNs = System.nanoTime() + time.toNanos(); System.nanoTime() < endNs; ) {
            testDevice.runFor(Duration.ofNanos(endNs - System.nanoTime()));
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }

    /** RDMA CM connects to the address that the handshake used, so under {@code -R} that decides the family. */
    private InetAddress addressForQps(TestParameters test) {
        InetAddress ofHandshake = channel.localAddress();
        boolean byCm = test.setup() == SetupMethod.CM_QPS;
        if (byCm && plan.path().ipv6() && !(ofHandshake instanceof Inet6Address)) {
            console.notice("warning: --ipv6 does nothing under -R; name the server by its IPv6 address");
        }
        return byCm ? ofHandshake : Addresses.forQps(ofHandshake, testDevice.device(), plan.path());
    }

    private void measure(RunContext run, QpConnector connector, LiveLine liveLine) throws InterruptedException {
        if (run.test().validates() && plan.output().shows(Output.Extra.VALIDATION_LAYOUT)) {
            ValidationLayout layout = ValidationLayout.of(run.test());
            console.out()
                    .println("[DATA_VALIDATION] each QP has a ring of " + layout.chunks() + " chunks of "
                            + layout.messagesPerChunk() + " messages");
        }
        Audit audit = new Audit(run, connector.connect());
        run.engines().startThreads();
        run.gauges().take(); // The first row is measured from here.
        RunWatchdog watchdog = new RunWatchdog(run);
        liveLine.start();
        run.traffic().afterEachPoll(nowNs -> {
            watchdog.check(nowNs);
            liveLine.print(nowNs);
        });
        try {
            if (run.test().isEndless()) {
                new EndlessRun(run).run();
            } else if (run.test().metric() == Metric.BANDWIDTH) {
                new BandwidthRun(run).run();
            } else {
                new LatencyRun(run).run();
            }
            if (channel.hasPeerFailed()) {
                throw channel.gone(RunContext.MID_RUN); // Some tests cannot tell a failed peer from a finished one.
            }
        } finally {
            audit.reportOwnCount();
        }
        audit.conclude();
    }

    /** Keeps the NIC running until the peer leaves. A jroce client does not wait for a jroce server. */
    private void linger(Traffic traffic, PeerInfo peerInfo) throws InterruptedException {
        traffic.afterEachPoll(nowNs -> {});
        long endNs = System.nanoTime() + (peerInfo.peerIsJroce() && channel.isClient() ? 0 : LINGER.toNanos());
        while (!channel.isClosedByPeer() && System.nanoTime() < endNs) {
            testDevice.runFor(LINGER_STEP);
        }
    }
}
