package org.jroce.perf.run;

import static java.util.Objects.requireNonNull;
import static org.jroce.perf.CounterSums.sum;

import java.util.Map;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Validator;
import org.jroce.perf.traffic.Verifier;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Sets what the responders counted and checked against what the requesters sent. */
final class Audit {
    private final Run run;
    private final Map<String, Long> before;
    private Validator.@Nullable Outcome validated;

    Audit(Run run, Map<String, Long> countersBefore) {
        this.run = run;
        this.before = countersBefore;
    }

    static long messagesServed(Map<String, Long> counters, Terms terms) {
        return sum(counters, "rx_write_requests", "rx_send_requests", "rx_read_requests") + atomics(counters, terms);
    }

    private static long bytesServed(Map<String, Long> counters, Terms terms) {
        return sum(counters, "rx_message_bytes", "tx_read_bytes") + Long.BYTES * atomics(counters, terms);
    }

    /** Those of {@code --data_validation} are not messages of the test. */
    private static long atomics(Map<String, Long> counters, Terms terms) {
        return terms.validates() ? 0 : sum(counters, "rx_atomic_requests");
    }

    /** With a jroce peer, {@link #conclude} does it, when the peer's last message is sure to have come. */
    void reportOwnCount() {
        if (!tradesCounts()) {
            Tally own = ownTally(run.traffic().outbox().completed(), 0);
            report(true, own);
            if (own.checked().messages() > 0 && own.checked().wrong() == 0) {
                run.results().onVerified(own.checked());
            }
        }
    }

    /** Call it when the run has ended well. It lets the last row out once the peer has said the same. */
    void conclude() throws InterruptedException {
        if (run.terms().isEndless()) {
            return;
        }
        String step = "while exchanging the counts";
        // Unfinished requests go on meanwhile, so ours are counted before the barrier and the peer's after it.
        long sent = run.traffic().outbox().completed();
        long unfinished = run.traffic().outbox().unfinished();
        if (tradesCounts()) {
            run.handshake().barrier(step);
        }
        run.results().confirm();
        if (!tradesCounts()) {
            run.traffic().validator().ifPresent(validator -> judge(validator, validator.finish(), 0));
            return;
        }
        run.traffic().catchUp();
        validated = run.traffic().validator().map(Validator::finish).orElse(null);
        Tally own = ownTally(sent, unfinished);
        Tally theirs = Tally.of(
                run.handshake().tradeNumbers(step, own.toNumbers(run.agreement().peerIsFirstRelease())));
        report(true, own);
        report(false, theirs);
        requireServed(own, theirs);
        requireServed(theirs, own);
        run.traffic().verifier().ifPresent(verifier -> judge(verifier, own, theirs));
        run.traffic()
                .validator()
                .ifPresent(validator -> judge(
                        validator, requireNonNull(validated), theirs.checked().wrong()));
    }

    /** Only jroce has the records for it, and an endless run has no end at which to trade them. */
    private boolean tradesCounts() {
        return run.opening().peerIsJroce() && !run.terms().isEndless();
    }

    private Tally ownTally(long sent, long unfinished) {
        Terms terms = run.terms();
        Map<String, Long> after = run.lanes().counters();
        Tally.Checked checked = validated == null
                ? run.traffic().verifier().map(Verifier::checked).orElse(Tally.Checked.NOTHING)
                : new Tally.Checked(0, 0, validated.wrong(), 0, 0);
        return new Tally(
                sent,
                unfinished,
                messagesServed(after, terms) - messagesServed(before, terms),
                bytesServed(after, terms) - bytesServed(before, terms),
                checked);
    }

    private void report(boolean here, Tally tally) {
        boolean isResponder = here != run.isRequester();
        if (isResponder || run.terms().isTwoWay()) {
            run.results().onServed(here, tally.served(), tally.servedBytes());
        }
    }

    private void requireServed(Tally requester, Tally responder) {
        Transport transport = run.terms().transport();
        long arrived = responder.served() - responder.checked().duplicates();
        long missing = requester.sent() - arrived;
        long surplus = arrived - requester.sent() - requester.unfinished();
        if (transport == Transport.RC ? missing > 0 || surplus > 0 : missing > 0 && arrived == 0) {
            throw new RunFailure(
                    requester.sent() + " messages completed, but their responder counted " + responder.served());
        }
        if (missing > 0) {
            run.console()
                    .notice("only " + arrived + " of " + requester.sent() + " messages arrived, and " + transport
                            + " sends nothing again");
        }
        if (surplus > 0) {
            run.console()
                    .notice(surplus + " more messages arrived than were sent: " + transport
                            + " passes duplicates on, and --verify counts them");
        }
    }

    private void judge(Verifier verifier, Tally own, Tally theirs) {
        Tally.Checked checked = own.checked().plus(theirs.checked());
        long sent = own.sent() + theirs.sent();
        if (checked.wrong() > 0) {
            throw new RunFailure("verification failed for " + checked.wrong() + " of " + checked.messages()
                    + " messages; "
                    + verifier.firstFault().map(fault -> "first, " + fault).orElse("the peer's message says where"));
        }
        if (run.terms().transport() == Transport.RC
                && (checked.messages() < sent || checked.messages() > sent + own.unfinished() + theirs.unfinished())) {
            throw new RunFailure("verification failed: " + sent + " messages completed, but " + checked.messages()
                    + " were checked");
        }
        if (checked.messages() + checked.overwritten() == 0) {
            throw new RunFailure("verification failed: no whole message arrived. Give a smaller -s, or a longer -D");
        }
        if (checked.overwritten() > 0) {
            run.console()
                    .notice(checked.overwritten()
                            + " messages were overwritten by later ones before they could be checked");
        }
        run.results().onVerified(checked);
    }

    /** The first words of a failure are perftest's, since scripts look for them. */
    private void judge(Validator validator, Validator.Outcome own, long wrongAtPeer) {
        if (own.wrong() + wrongAtPeer > 0) {
            throw new RunFailure("VALIDATION: FAILED - " + (own.wrong() + wrongAtPeer) + " error(s), "
                    + validator.firstFault().map(fault -> "first at " + fault).orElse("found by the peer"));
        }
        if (validator.receivesData() && own.messages() == 0) {
            throw new RunFailure("VALIDATION: FAILED - no whole message arrived that could be compared");
        }
        if (validator.receivesData()) {
            run.results().onValidated(own);
        }
    }
}
