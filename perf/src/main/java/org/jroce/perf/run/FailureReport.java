package org.jroce.perf.run;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.perf.CounterSums;
import org.jroce.perf.DropReport;
import org.jroce.perf.control.IdleAction;
import org.jroce.perf.control.PeerInfo;
import org.jroce.report.RunFailure;

/** Adds to a test's failure what each end saw and dropped during that test. */
record FailureReport(RunContext run, Map<String, Long> deviceAtStart, IdleAction runNic) {

    RunFailure of(RunFailure failure) throws InterruptedException {
        run.engines().stopThreads();
        // A QP's failure is preferred, since it is why the peer left, and it already includes any mismatch seen.
        Optional<String> qpFailure = run.engines().qpFailure();
        Optional<String> seen = run.engines().qps().stream()
                .flatMap(testQp -> testQp.qp().mismatch().stream())
                .findFirst();
        StringBuilder message = new StringBuilder(qpFailure.orElse(String.valueOf(failure.getMessage())));
        PeerInfo peerInfo = run.peerInfo();
        if (seen.isPresent() && qpFailure.isEmpty()) {
            message.append("\nSeen on the wire: " + seen.get() + ".");
        } else if (seen.isEmpty() && !peerInfo.peerIsJroce() && !peerInfo.hasParameterBlock()) {
            message.append("\nThe peer announced " + peerInfo.peerName() + ", and no test or size. This end runs '"
                    + run.test() + "'.");
        }
        String here = ownDrops();
        message.append("\nDropped here during the test: " + here + ".");
        message.append(exchangeNotes(here)
                .map(there -> "\nDropped at " + run.channel().peer() + ": " + there + ".")
                .orElse("\nWhat " + run.channel().peer() + " dropped is not known."));
        return new RunFailure(message.toString(), failure);
    }

    /** Tells the peer of a local error, such as a missing route. The peer would otherwise see only a disconnect. */
    void tellPeer(RuntimeException fault) throws InterruptedException {
        exchangeNotes(ownDrops() + ". It failed with: " + fault.getMessage());
    }

    private String ownDrops() {
        Map<String, Long> ofQps = run.engines().qpCounters();
        long taken = CounterSums.sum(ofQps, "rx_packets");
        String drops = Stream.of(
                        DropReport.describe(
                                CounterSums.since(deviceAtStart, run.engines().deviceCounters())),
                        DropReport.describeAtResponder(ofQps))
                .flatMap(Optional::stream)
                .collect(Collectors.joining(", "));
        return (drops.isEmpty() ? "nothing" : drops) + "; " + (taken == 0 ? "no" : taken) + " good packets came";
    }

    private Optional<String> exchangeNotes(String own) throws InterruptedException {
        if (!run.peerInfo().peerIsJroce() || run.negotiation().peerIsFirstRelease()) {
            return Optional.empty();
        }

        run.channel().setIdleAction(runNic);
        return run.channel().exchangeFailureNotes(own);
    }
}
