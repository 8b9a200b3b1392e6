package org.jroce.perf.run;

import java.util.Map;
import java.util.stream.Stream;
import org.jroce.perf.RunFailure;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.traffic.Verifier;
import org.jroce.verbs.Transport;

/** Sets what the responders counted and checked against what the requesters sent. */
final class Audit {
    private final Run run;
    private final Map<String, Long> before;

    Audit(Run run, Map<String, Long> countersBefore) {
        this.run = run;
        this.before = countersBefore;
    }

    static long messagesServed(Map<String, Long> counters) {
        return sum(counters, "rx_write_requests", "rx_send_requests", "rx_read_requests", "rx_atomic_requests");
    }

    static long bytesServed(Map<String, Long> counters) {
        return sum(counters, "rx_message_bytes", "rx_read_bytes") + Long.BYTES * sum(counters, "rx_atomic_requests");
    }

    static long sum(Map<String, Long> counters, String... names) {
        return Stream.of(names)
                .mapToLong(name -> counters.getOrDefault(name, 0L))
                .sum();
    }

    /** With a jroce peer, {@link #compareWithPeer} does it, when the peer's last message is sure to have come. */
    void reportOwnCount() {
        if (!run.opening().peerIsJroce() || run.terms().extent().kind() == Extent.Kind.ENDLESS) {
            Tally own = ownTally();
            report(true, own);
            if (own.checked() > 0 && own.wrong() == 0) {
                run.results().onVerified(own.checked(), own.checkedBytes());
            }
        }
    }

    /** Only jroce has the records for this, and an endless run has no end at which to trade them. */
    void compareWithPeer() throws InterruptedException {
        if (!run.opening().peerIsJroce() || run.terms().extent().kind() == Extent.Kind.ENDLESS) {
            return;
        }
        String step = "while exchanging the counts";
        run.handshake().barrier(step);
        run.traffic().catchUp();
        Tally own = ownTally();
        Tally theirs = Tally.of(run.handshake().tradeNumbers(step, own.toNumbers()));
        report(true, own);
        report(false, theirs);
        requireServed(own, theirs);
        requireServed(theirs, own);
        run.traffic().verifier().ifPresent(verifier -> judge(verifier, own, theirs));
    }

    private Tally ownTally() {
        Map<String, Long> after = run.lanes().counters();
        long sent = run.traffic().outbox().completed();
        long served = messagesServed(after) - messagesServed(before);
        long servedBytes = bytesServed(after) - bytesServed(before);
        return run.traffic()
                .verifier()
                .map(verifier -> verifier.tally(sent, served, servedBytes))
                .orElse(new Tally(sent, served, servedBytes, 0, 0, 0, 0));
    }

    private void report(boolean here, Tally tally) {
        boolean isServer = here != run.isClient();
        if (isServer || run.terms().isTwoWay()) {
            run.results().onServed(here, tally.served(), tally.servedBytes());
        }
    }

    private void requireServed(Tally requester, Tally responder) {
        boolean reliable = run.terms().transport() == Transport.RC;
        if (reliable ? responder.served() != requester.sent() : requester.sent() > 0 && responder.served() == 0) {
            throw new RunFailure(
                    requester.sent() + " messages completed, but their responder counted " + responder.served());
        }
        if (responder.served() < requester.sent()) {
            run.console()
                    .notice("only " + responder.served() + " of " + requester.sent() + " messages arrived, and "
                            + run.terms().transport() + " sends nothing again");
        }
    }

    private void judge(Verifier verifier, Tally own, Tally theirs) {
        long checked = own.checked() + theirs.checked();
        long wrong = own.wrong() + theirs.wrong();
        long overwritten = own.overwritten() + theirs.overwritten();
        long served = own.served() + theirs.served();
        if (wrong > 0) {
            throw new RunFailure("verification failed for " + wrong + " of " + checked + " messages; "
                    + verifier.firstFault().map(fault -> "first, " + fault).orElse("the peer's message says where"));
        }
        if (run.terms().transport() == Transport.RC && checked != served) {
            throw new RunFailure(
                    "verification failed: " + served + " messages arrived, but " + checked + " were checked");
        }
        if (overwritten > 0) {
            run.console().notice(overwritten + " messages were overwritten by later ones before they could be checked");
        }
        run.results().onVerified(checked, own.checkedBytes() + theirs.checkedBytes());
    }
}
