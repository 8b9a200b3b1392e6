package org.jroce.perf.run;

import static org.jroce.perf.CounterSums.sum;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.DropReport;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.traffic.Verifier;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Device;
import org.jroce.verbs.Transport;

/** Ends a run whose QPs have failed, whose peer has left, or that has stopped getting anywhere. */
final class Watchdog {
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(200);

    /** Resends and NAKs are left out: two ends that do not fit can trade those for ever. */
    private static final String[] SIGNS_OF_PROGRESS = {
        "rx_acks",
        "rx_fetch_responses",
        "rx_message_bytes",
        "rx_uc_bytes",
        "rx_read_requests",
        "rx_atomic_requests",
        "rx_write_requests"
    };

    private static final long NO_STANDSTILL = -1;

    private final Run run;
    private final Device device;
    private final Duration longestSilence;

    // The device's counters at the last look that found progress, and at the look before that.
    private Map<String, Long> atProgress;
    private Map<String, Long> beforeProgress;
    private Map<String, Long> atLastLook;

    private long nextCheckNs = System.nanoTime() + INTERVAL_NS;
    private long lastProgressNs = System.nanoTime();

    private boolean peerHadLeft;

    /** What the QPs under test had received at the first look without progress. The device counts other clients too. */
    private long packetsAtStandstill = NO_STANDSTILL;

    Watchdog(Run run) {
        Plan plan = run.plan();
        Load load = plan.tuning().load(); // A stock peer may well have been given the same.
        this.run = run;
        this.device = run.device();
        this.atLastLook = device.counters();
        this.atProgress = atLastLook;
        this.beforeProgress = atLastLook;
        this.longestSilence = Collections.max(
                        List.of(plan.control().peerTimeout(), plan.wire().retryBudget()))
                .plus(run.agreement().peerGap())
                .plus(load == null ? Duration.ZERO : load.longestGap(run.terms()));
    }

    void check(long nowNs) throws InterruptedException {
        if (nowNs < nextCheckNs) {
            return;
        }
        nextCheckNs = nowNs + INTERVAL_NS;
        run.lanes().requireHealthy();
        // A peer that has just finished gets one interval, in which we finish too.
        if (peerHadLeft) {
            throw run.channel().gone(Run.MID_RUN);
        }
        peerHadLeft = run.channel().isClosedByPeer();
        requireIntactIfEndless();

        Map<String, Long> now = device.counters();
        Map<String, Long> counters = CounterSums.since(atProgress, now);
        if (sum(counters, SIGNS_OF_PROGRESS) + packetsSentOnce(counters) != 0) {
            beforeProgress = atLastLook;
            atProgress = now;
            lastProgressNs = nowNs;
            packetsAtStandstill = NO_STANDSTILL;
        } else if (packetsAtStandstill == NO_STANDSTILL) {
            packetsAtStandstill = packetsOfQps();
        } else if (nowNs - lastProgressNs > longestSilence.toNanos()) {
            throw new RunFailure(explainStandstill(counters));
        }
        atLastLook = now;
    }

    private long packetsOfQps() {
        return sum(run.lanes().counters(), "rx_packets");
    }

    private static long packetsSentOnce(Map<String, Long> counters) {
        return sum(counters, "tx_packets")
                - sum(counters, "retransmitted_packets", "tx_acks", "tx_naks", "np_cnp_sent", "cm_tx_messages");
    }

    private void requireIntactIfEndless() {
        Optional<String> fault = run.traffic().verifier().flatMap(Verifier::firstFault);
        if (fault.isPresent() && run.terms().isEndless()) {
            throw new RunFailure("verification failed " + fault.get());
        }
    }

    /** @param counters those since the last progress, for nothing older can explain it */
    private String explainStandstill(Map<String, Long> counters) {
        String peer = run.channel().peer();
        String time = longestSilence.toSeconds() + " s";
        if (sum(counters, "rnr_nak_retry_err") > 0) {
            return peer + " has had no receive request for our messages for " + time
                    + ". It runs another test, or has a smaller -n.";
        }
        if (sum(counters, "out_of_buffer") > 0 && run.layout().receiveDepth() == 0) {
            return peer + " sends messages that need a receive request, and "
                    + run.terms().testName() + " posts none.";
        }
        if (packetsOfQps() > packetsAtStandstill) {
            return "packets have come from " + peer + " for " + time
                    + ", and none took the test further. The cause is not known.";
        }
        Optional<String> drops = DropReport.describe(counters)
                .filter(any -> DropReport.describe(run.lanes().counters()).isPresent());
        return drops.map(dropped -> "no good RoCE packet has come from " + peer + " for " + time
                        + ". Dropped in that time: " + dropped + ".")
                .orElseGet(() -> "no RoCE packet has come from " + peer + " for " + time + ". " + likelyCause());
    }

    private String likelyCause() {
        // The link may have gone down just after the last progress, and before the look that found it.
        if (sum(CounterSums.since(beforeProgress, device.counters()), "link_downed") > 0) {
            return "The interface " + device.name() + " went down.";
        }
        Transport transport = run.terms().transport();
        if (transport != Transport.RC && !run.traffic().outbox().isIdle()) {
            return "Nor has the port taken any of ours: it is paused, or its queue is stuck.";
        }
        if (packetsOfQps() == 0) {
            return "None ever did, and the cause is not known. Check for a firewall on UDP 4791, the path MTU, and the"
                    + " peer's GID index.";
        }
        return "The cause is not known. Check that it runs, and that the path is whole"
                + (run.terms().isPingPong() && transport != Transport.RC
                        ? ". One lost message is enough, since " + transport + " sends nothing again."
                        : ".");
    }
}
