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
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;

/** Ends a run whose QPs have failed, whose peer has left, or that makes no progress. */
final class RunWatchdog {
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(200);

    /** Resends and NAKs do not count, because two mismatched ends can exchange them for ever. */
    private static final String[] SIGNS_OF_PROGRESS = {
        "rx_acks",
        "rx_fetch_responses",
        "rx_message_bytes",
        "rx_uc_bytes",
        "rx_read_requests",
        "rx_atomic_requests",
        "rx_write_requests"
    };

    private static final long NOT_STALLED = -1;

    private final RunContext run;
    private final Engines engines;
    private final Duration longestSilence;

    // The device's counters at the last check that found progress, and at the check before that.
    private Map<String, Long> atProgress;
    private Map<String, Long> beforeProgress;
    private Map<String, Long> atLastCheck;

    private long nextCheckNs = System.nanoTime() + INTERVAL_NS;
    private long lastProgressNs = System.nanoTime();

    private boolean peerHadLeft;

    /** The packets that the QPs under test had received at the first check that found no progress. */
    private long packetsAtStall = NOT_STALLED;

    RunWatchdog(RunContext run) {
        Plan plan = run.plan();
        RateLimit rateLimit = plan.tuning().rateLimit(); // A stock peer may have the same limit.
        this.run = run;
        this.engines = run.engines();
        this.atLastCheck = engines.deviceCounters();
        this.atProgress = atLastCheck;
        this.beforeProgress = atLastCheck;
        this.longestSilence = Collections.max(
                        List.of(plan.control().peerTimeout(), plan.path().retryBudget()))
                .plus(run.negotiation().peerGap())
                .plus(rateLimit == null ? Duration.ZERO : rateLimit.longestGap(run.test()));
    }

    void check(long nowNs) throws InterruptedException {
        if (nowNs < nextCheckNs) {
            return;
        }
        nextCheckNs = nowNs + INTERVAL_NS;
        engines.requireHealthy();
        // Allow one more interval after the peer leaves, since this end may be about to finish too.
        if (peerHadLeft) {
            throw run.channel().gone(RunContext.MID_RUN);
        }
        peerHadLeft = run.channel().isClosedByPeer();

        Map<String, Long> now = engines.deviceCounters();
        Map<String, Long> counters = CounterSums.since(atProgress, now);
        if (sum(counters, SIGNS_OF_PROGRESS) + packetsSentOnce(counters) != 0) {
            beforeProgress = atLastCheck;
            atProgress = now;
            lastProgressNs = nowNs;
            packetsAtStall = NOT_STALLED;
        } else if (packetsAtStall == NOT_STALLED) {
            packetsAtStall = packetsOfQps();
        } else if (nowNs - lastProgressNs > longestSilence.toNanos()) {
            throw new RunFailure(explainStall(counters));
        }
        atLastCheck = now;
    }

    private long packetsOfQps() {
        return sum(engines.qpCounters(), "rx_packets");
    }

    private static long packetsSentOnce(Map<String, Long> counters) {
        return sum(counters, "tx_packets")
                - sum(counters, "retransmitted_packets", "tx_acks", "tx_naks", "np_cnp_sent", "cm_tx_messages");
    }

    /** @param counters the changes since the last progress. Older events cannot be the cause */
    private String explainStall(Map<String, Long> counters) {
        String peer = run.channel().peer();
        String time = longestSilence.toSeconds() + " s";
        if (sum(counters, "rnr_nak_retry_err") > 0) {
            return peer + " has had no receive request for our messages for " + time
                    + ". It runs another test, or has a smaller -n.";
        }
        if (sum(counters, "out_of_buffer") > 0 && run.layout().receiveDepth() == 0) {
            return peer + " sends messages that need a receive request, and "
                    + run.test().testName() + " posts none.";
        }
        if (packetsOfQps() > packetsAtStall) {
            return "packets have come from " + peer + " for " + time
                    + ", and none took the test further. The cause is not known.";
        }
        Optional<String> drops = DropReport.describe(counters)
                .filter(any -> DropReport.describe(engines.qpCounters()).isPresent());
        return drops.map(dropped -> "no good RoCE packet has come from " + peer + " for " + time
                        + ". Dropped in that time: " + dropped + ".")
                .orElseGet(() -> "no RoCE packet has come from " + peer + " for " + time + ". " + likelyCause());
    }

    private String likelyCause() {
        // The link may have gone down between the last progress and the check that noticed that progress.
        if (sum(CounterSums.since(beforeProgress, engines.deviceCounters()), "link_downed") > 0) {
            return "The interface " + run.device().name() + " went down.";
        }
        Transport transport = run.test().transport();
        if (transport != Transport.RC && engines.sumOverSenders(MessageSender::unfinished) > 0) {
            return "Nor has the port taken any of ours: it is paused, or its queue is stuck.";
        }
        if (packetsOfQps() == 0) {
            return "None ever did, and the cause is not known. Check for a firewall on UDP 4791, the path MTU, and the"
                    + " peer's GID index.";
        }
        return "The cause is not known. Check that it runs, and that the path is whole"
                + (run.test().isPingPong() && transport != Transport.RC
                        ? ". One lost message is enough, since " + transport + " sends nothing again."
                        : ".");
    }
}
