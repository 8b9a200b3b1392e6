package org.jroce.perf.run;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jroce.perf.RunFailure;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.traffic.Verifier;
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
        "rx_read_requests",
        "rx_atomic_requests",
        "rx_write_requests"
    };

    private final Run run;
    private final Device device;
    private final Duration longestSilence;
    private final Map<String, Long> atStart;
    private long nextCheckNs = System.nanoTime() + INTERVAL_NS;
    private long lastProgressNs = System.nanoTime();
    private long progressSeen;
    private boolean peerHadLeft;

    Watchdog(Run run) {
        Plan plan = run.plan();
        Load load = plan.tuning().load(); // A stock peer may well have been given the same.
        this.run = run;
        this.device = run.device();
        this.atStart = device.counters();
        this.longestSilence = Collections.max(
                        List.of(plan.meeting().peerTimeout(), plan.wire().retryBudget()))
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

        Map<String, Long> counters = new LinkedHashMap<>(device.counters());
        atStart.forEach((name, before) -> counters.merge(name, -before, Long::sum));
        long progress = Audit.sum(counters, SIGNS_OF_PROGRESS) + packetsSentOnce(counters);
        if (progress != progressSeen) {
            progressSeen = progress;
            lastProgressNs = nowNs;
        } else if (nowNs - lastProgressNs > longestSilence.toNanos()) {
            throw new RunFailure(explainStandstill(counters) + dropsIn(counters));
        }
    }

    private static long packetsSentOnce(Map<String, Long> counters) {
        return Audit.sum(counters, "tx_packets")
                - Audit.sum(counters, "retransmitted_packets", "tx_acks", "tx_naks", "np_cnp_sent", "cm_tx_messages");
    }

    private void requireIntactIfEndless() {
        Optional<String> fault = run.traffic().verifier().flatMap(Verifier::firstFault);
        if (fault.isPresent() && run.terms().extent().kind() == Extent.Kind.ENDLESS) {
            throw new RunFailure("verification failed " + fault.get());
        }
    }

    private String explainStandstill(Map<String, Long> counters) {
        String peer = run.channel().peer();
        String time = longestSilence.toSeconds() + " s";
        if (Audit.sum(counters, "rnr_nak_retry_err") > 0) {
            return peer + " has had no receive request for our messages for " + time
                    + ". It runs another test, or has a smaller -n.";
        }
        if (Audit.sum(counters, "out_of_buffer") > 0 && run.lanes().layout().receiveDepth() == 0) {
            return peer + " sends messages that need a receive request, and "
                    + run.terms().testName() + " posts none.";
        }
        return "no RoCE packet has come from " + peer + " for " + time + ". " + likelyCause(counters);
    }

    private String likelyCause(Map<String, Long> counters) {
        if (Audit.sum(counters, "link_downed") > 0) {
            return "The interface " + device.name() + " went down.";
        }
        if (Audit.sum(run.lanes().counters(), "rx_packets") == 0) {
            return "None ever did: check for a firewall on UDP 4791, the path MTU, and the peer's GID index.";
        }
        return run.terms().isPingPong() && run.terms().transport() != Transport.RC
                ? "A message was lost, which " + run.terms().transport()
                        + " does not send again, or the peer has stalled."
                : "It has stalled, or the path is cut.";
    }

    private static String dropsIn(Map<String, Long> counters) {
        String drops = counters.entrySet().stream()
                .filter(counter -> counter.getValue() > 0)
                .filter(counter ->
                        counter.getKey().matches("rx_(?!packets|.*bytes|acks|fetch|.*requests).*|tx_.*_discards"))
                .map(counter -> counter.getValue() + " " + counter.getKey())
                .collect(Collectors.joining(", "));
        return drops.isEmpty() ? "" : " Dropped on this device: " + drops + ".";
    }
}
