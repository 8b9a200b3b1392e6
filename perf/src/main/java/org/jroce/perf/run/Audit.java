package org.jroce.perf.run;

import static org.jroce.perf.CounterSums.sum;

import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jroce.perf.measure.TestTotals;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.perf.traffic.Traffic;
import org.jroce.perf.traffic.Validator;
import org.jroce.perf.traffic.Verifier;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Compares what the responders counted and verified with what the requesters sent. */
record Audit(RunContext run, Map<String, Long> countersBefore) {

    static long messagesServed(Map<String, Long> counters, TestParameters test) {
        return sum(counters, "rx_write_requests", "rx_send_requests", "rx_read_requests") + atomics(counters, test);
    }

    private static long bytesServed(Map<String, Long> counters, TestParameters test) {
        return sum(counters, "rx_message_bytes", "tx_read_bytes") + Long.BYTES * atomics(counters, test);
    }

    /** Under {@code --data_validation} atomics only mark chunks, so they do not count as messages. */
    private static long atomics(Map<String, Long> counters, TestParameters test) {
        return test.validates() ? 0 : sum(counters, "rx_atomic_requests");
    }

    /** Does nothing with a jroce peer: {@link #conclude} then reports, after the peer's last message has arrived. */
    void reportOwnCount() {
        if (!exchangesCounts()) {
            TestTotals own = ownTotals(run.engines().sumOverSenders(MessageSender::completed), 0, null);
            report(true, own);
            if (own.checked().messages() > 0 && own.checked().wrong() == 0) {
                run.results().onVerified(own.checked());
            }
        }
    }

    /** Call this after a successful run. It confirms the last row once the peer has also finished. */
    void conclude() throws InterruptedException {
        if (run.test().isEndless()) {
            return;
        }
        String step = "while exchanging the counts";
        // Requests may still complete, so count what we sent before the barrier, and what we served after it.
        LongAdder sent = new LongAdder();
        LongAdder unfinished = new LongAdder();
        run.engines().onEach(run.engines().all(), traffic -> {
            sent.add(traffic.sender().completed());
            unfinished.add(traffic.sender().unfinished());
        });
        if (exchangesCounts()) {
            run.handshake().barrier(step);
        }
        run.results().confirm();
        if (!exchangesCounts()) {
            run.traffic().validator().ifPresent(validator -> judge(validator, validator.finish(), 0));
            return;
        }
        run.engines().onEach(run.engines().all(), Traffic::catchUp);
        Validator.Comparison validated =
                run.traffic().validator().map(Validator::finish).orElse(null);
        TestTotals own = ownTotals(sent.sum(), unfinished.sum(), validated);
        TestTotals theirs = TestTotals.of(run.handshake()
                .exchangeNumbers(step, own.toNumbers(run.negotiation().peerIsFirstRelease())));
        report(true, own);
        report(false, theirs);
        requireServed(own, theirs);
        requireServed(theirs, own);
        if (run.test().verify()) {
            judge(own, theirs);
        }
        if (validated != null) {
            judge(
                    run.traffic().validator().orElseThrow(),
                    validated,
                    theirs.checked().wrong());
        }
    }

    /** Only jroce exchanges counts, and only at the end of a run, which an endless run never reaches. */
    private boolean exchangesCounts() {
        return run.peerInfo().peerIsJroce() && !run.test().isEndless();
    }

    private TestTotals ownTotals(long sent, long unfinished, Validator.@Nullable Comparison validated) {
        TestParameters test = run.test();
        Map<String, Long> after = run.engines().qpCounters();
        TestTotals.Checked checked = validated == null
                ? run.engines().verifiers().stream()
                        .map(Verifier::checked)
                        .reduce(TestTotals.Checked.NOTHING, TestTotals.Checked::plus)
                : new TestTotals.Checked(0, 0, validated.wrong(), 0, 0);
        return new TestTotals(
                sent,
                unfinished,
                messagesServed(after, test) - messagesServed(countersBefore, test),
                bytesServed(after, test) - bytesServed(countersBefore, test),
                checked);
    }

    private void report(boolean here, TestTotals totals) {
        boolean isResponder = here != run.isRequester();
        if (isResponder || run.test().isTwoWay()) {
            run.results().onServed(here, totals.served(), totals.servedBytes());
        }
    }

    private void requireServed(TestTotals requester, TestTotals responder) {
        Transport transport = run.test().transport();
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

    private void judge(TestTotals own, TestTotals theirs) {
        TestTotals.Checked checked = own.checked().plus(theirs.checked());
        long sent = own.sent() + theirs.sent();
        if (checked.wrong() > 0) {
            throw new RunFailure("verification failed for " + checked.wrong() + " of " + checked.messages()
                    + " messages; "
                    + run.engines().verifiers().stream()
                            .flatMap(verifier -> verifier.firstFault().stream())
                            .findFirst()
                            .map(fault -> "first, " + fault)
                            .orElse("the peer's message says where"));
        }
        if (run.test().transport() == Transport.RC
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
    private void judge(Validator validator, Validator.Comparison own, long wrongAtPeer) {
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
