package org.jroce.perf.run;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.Negotiation;
import org.jroce.perf.control.Opening;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Lanes;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.Traffic;
import org.jroce.perf.traffic.ValidationLayout;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jspecify.annotations.Nullable;

/** One test with one peer: agree, connect, measure, compare counts, part. */
record Session(
        Plan plan,
        TestDevice nic,
        ControlChannel channel,
        @Nullable CmControlListener door,
        Results results,
        Console console) {
    /** Our ACKs may be lost too, so the NIC goes on answering until the peer has left. */
    private static final Duration LINGER = Duration.ofSeconds(3);

    private static final Duration LINGER_STEP = Duration.ofMillis(1);

    void run() throws InterruptedException {
        channel.pauseWith(time -> nic.device().awaitActivity(time));
        Opening opening = Opening.exchange(
                channel, plan.control(), nic.pathMtuBytes(), plan.terms().validates());
        Negotiation agreement = Negotiation.reach(channel, opening, plan);
        nic.fitTo(opening.pathMtuBytes());
        Device device = nic.device();
        InetAddress address = addressForQps(agreement.terms());
        if (address.isLoopbackAddress()
                && !channel.peerAddress().equals(channel.localAddress())
                && !channel.peerAddress().isLoopbackAddress()) {
            throw new RunFailure(channel.peer() + " is another host, which " + device.name() + " does not lead to");
        }
        Layout layout = Layout.of(agreement.terms(), plan.tuning(), plan.isRequester(), opening.cycleBufferBytes());
        try (Lanes lanes = new Lanes(device, address, layout)) {
            Traffic traffic = new Traffic(device, lanes);
            channel.pauseWith(traffic::runFor);
            Handshake handshake = new Handshake(
                    channel, opening, agreement.terms(), plan.control().peerTimeout());
            Gauges gauges = new Gauges(plan.output(), device);
            Run run = new Run(plan, agreement, opening, device, channel, handshake, traffic, gauges, results, console);
            QpConnector hookup = new QpConnector(run, door);
            Explanation explanation = new Explanation(run, device.counters());
            try {
                measure(run, hookup);
            } catch (RunFailure e) {
                throw explanation.of(e);
            } catch (DeviceException | ConnectionException e) {
                explanation.tellPeer(e);
                throw e;
            }
            // A peer may wait for our DREQ before it leaves. Only write_lat has no closing barrier to make that safe.
            if (run.terms().metric() == Metric.BANDWIDTH
                    || !run.terms().operation().isWrite()) {
                hookup.disconnect();
            }
            linger(traffic, opening);
            hookup.disconnect();
            channel.finish();
            waitBeforeRelease();
        }
        if (plan.isRequester() || !agreement.terms().hasPassiveResponder()) {
            results.requireMinimum();
        }
    }

    private void waitBeforeRelease() throws InterruptedException {
        Duration time = plan.tuning().waitBeforeRelease();
        if (!time.isZero()) {
            results.onWaitBeforeRelease(time);
        }
        for (long endNs = System.nanoTime() + time.toNanos(); System.nanoTime() < endNs; ) {
            nic.device().awaitActivity(Duration.ofNanos(endNs - System.nanoTime()));
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }

    /** RDMA CM connects to the address that the handshake used, so under {@code -R} that decides the family. */
    private InetAddress addressForQps(Terms terms) {
        InetAddress ofHandshake = channel.localAddress();
        boolean byCm = terms.setup() == Setup.CM_QPS;
        if (byCm && plan.wire().ipv6() && !(ofHandshake instanceof Inet6Address)) {
            console.notice("warning: --ipv6 does nothing under -R; name the server by its IPv6 address");
        }
        return byCm ? ofHandshake : Addresses.forQps(ofHandshake, nic.device(), plan.wire());
    }

    private void measure(Run run, QpConnector hookup) throws InterruptedException {
        if (run.terms().validates() && plan.output().shows(Output.Extra.VALIDATION_LAYOUT)) {
            ValidationLayout layout = ValidationLayout.of(run.terms());
            console.out()
                    .println("[DATA_VALIDATION] each QP has a ring of " + layout.chunks() + " chunks of "
                            + layout.messagesPerChunk() + " messages");
        }
        Audit audit = new Audit(run, hookup.connect());
        run.gauges().start();
        Watchdog watchdog = new Watchdog(run);
        LiveLine liveLine = new LiveLine(run);
        run.traffic().between(nowNs -> {
            watchdog.check(nowNs);
            liveLine.print(nowNs);
        });
        try {
            if (run.terms().isEndless()) {
                new EndlessRun(run).run();
            } else if (run.terms().metric() == Metric.BANDWIDTH) {
                new BandwidthRun(run).run();
            } else {
                new LatencyRun(run).run();
            }
            if (channel.hasPeerFailed()) {
                throw channel.gone(Run.MID_RUN); // Some tests take a peer that has left for one that has finished.
            }
        } finally {
            audit.reportOwnCount();
        }
        audit.conclude();
    }

    /** Between two jroces the client leaves first. */
    private void linger(Traffic traffic, Opening opening) throws InterruptedException {
        traffic.between(nowNs -> {});
        long endNs = System.nanoTime() + (opening.peerIsJroce() && channel.isClient() ? 0 : LINGER.toNanos());
        while (!channel.isClosedByPeer() && System.nanoTime() < endNs) {
            nic.device().awaitActivity(LINGER_STEP);
        }
    }
}
