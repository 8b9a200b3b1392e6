package org.jroce.perf.run;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.perf.CounterSums;
import org.jroce.perf.DropReport;
import org.jroce.perf.control.Opening;
import org.jroce.report.RunFailure;

/** Adds to a test's failure what each end saw and dropped during that test. */
record Explanation(Run run, Map<String, Long> deviceAtStart) {

    RunFailure of(RunFailure failure) throws InterruptedException {
        // A failed QP is the cause, and the peer's leaving only the effect. Its account includes what it saw.
        Optional<String> qpFailure = run.lanes().failure();
        Optional<String> seen = run.lanes().mismatch();
        StringBuilder message = new StringBuilder(qpFailure.orElse(String.valueOf(failure.getMessage())));
        Opening opening = run.opening();
        if (seen.isPresent() && qpFailure.isEmpty()) {
            message.append("\nSeen on the wire: " + seen.get() + ".");
        } else if (seen.isEmpty() && !opening.peerIsJroce() && !opening.tradesParameters()) {
            message.append("\nThe peer announced " + opening.peerName() + ", and no test or size. This end runs '"
                    + run.terms() + "'.");
        }
        String here = ownDrops();
        message.append("\nDropped here during the test: " + here + ".");
        message.append(tradeNotes(here)
                .map(there -> "\nDropped at " + run.channel().peer() + ": " + there + ".")
                .orElse("\nWhat " + run.channel().peer() + " dropped is not known."));
        return new RunFailure(message.toString(), failure);
    }

    /** For a fault of this host, such as a missing route. The peer would otherwise see only that we left. */
    void tellPeer(RuntimeException fault) throws InterruptedException {
        tradeNotes(ownDrops() + ". It failed with: " + fault.getMessage());
    }

    private String ownDrops() {
        Map<String, Long> ofQps = run.lanes().counters();
        long taken = CounterSums.sum(ofQps, "rx_packets");
        String drops = Stream.of(
                        DropReport.describe(
                                CounterSums.since(deviceAtStart, run.device().counters())),
                        DropReport.describeAtResponder(ofQps))
                .flatMap(Optional::stream)
                .collect(Collectors.joining(", "));
        return (drops.isEmpty() ? "nothing" : drops) + "; " + (taken == 0 ? "no" : taken) + " good packets came";
    }

    private Optional<String> tradeNotes(String own) throws InterruptedException {
        if (!run.opening().peerIsJroce() || run.agreement().peerIsFirstRelease()) {
            return Optional.empty();
        }

        run.channel().pauseWith(run.device()::awaitActivity);
        return run.channel().tradeFailureNotes(own);
    }
}
