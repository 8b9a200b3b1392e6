package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds connections whose two ends disagree about the PSN: the responder waits for one that the requester never sends,
 * however often that starts again. Until the end of the capture this looks like a loss.
 */
final class PsnMismatches {
    /** The incidents that a PSN mismatch causes, and that are withdrawn when the mismatch is found. */
    private static final Set<Incident.Category> SYMPTOMS = EnumSet.of(
            Incident.Category.GAP,
            Incident.Category.LOST,
            Incident.Category.LOST_FURTHER_ON,
            Incident.Category.UNCAPTURED,
            Incident.Category.TIMEOUT,
            Incident.Category.RESENT);

    private final List<Incident> found = new ArrayList<>();
    private final Set<ObservedConnection> explained = new HashSet<>();

    /**
     * The two directions are not paired if their PSNs are far apart. If two hosts have as many restarting requesters as
     * stuck responders, these are paired in the order in which they appeared.
     */
    void examineUnpaired(Collection<ObservedConnection> onlyRequests, Collection<ObservedConnection> onlyResponses) {
        List<ObservedConnection> restarting = onlyRequests.stream()
                .filter(each -> each.service.isReliable() && each.requests.restarts() > 0)
                .toList();
        List<ObservedConnection> stuck =
                onlyResponses.stream().filter(each -> each.expected.isStuck()).toList();
        for (int i = 0; i < stuck.size() && stuck.size() == restarting.size(); i++) {
            examine(restarting.get(i), stuck.get(i));
        }
    }

    void examine(ObservedConnection ofRequests, ObservedConnection ofResponses) {
        ExpectedPsn expected = ofResponses.expected;
        ObservedStream requests = ofRequests.requests;
        if (!expected.isStuck() || requests.restarts() == 0 || expected.frame() < requests.firstFrame()) {
            return;
        }
        long sequence = ofRequests.sequenceOf(expected.psn());
        // An ACK for what was sent before the capture began is nothing strange.
        long distance =
                Math.max(sequence - requests.frontier(), expected.wasAskedFor() ? requests.first() - sequence : 0);
        // A resend may lose its first few packets, so a small distance has to show twice.
        boolean isNear = distance <= ObservedStream.LONGEST_BURST_PSNS;
        boolean isBehind = sequence < requests.first();
        if (distance <= 0 || (isNear && requests.restarts() == 1) || (isBehind && ofRequests.startsInMidMessage)) {
            return;
        }
        Incident mismatch = new Incident(Incident.Category.PSN_MISMATCH, requests, sequence, 1, expected.frame(), 0);
        mismatch.otherFrames = List.of(requests.firstFrame(), requests.restartFrame());
        mismatch.detail = "the requester starts at PSN " + ofRequests.psnOf(requests.first()) + " in frame "
                + requests.firstFrame() + ", and starts there again in frame " + requests.restartFrame()
                + (ofRequests.equals(ofResponses) ? "" : " (the responses are connection " + ofResponses.number + ")")
                + ". One end was given a wrong starting PSN, or a stale one from an earlier connection"
                + (isNear && isBehind ? "; or the first message is lost every time, perhaps for its size" : "");
        found.add(mismatch);
        explained.add(ofRequests);
        explained.add(ofResponses);
    }

    /** Reports each mismatch in place of its symptoms. */
    void reportTo(Incidents incidents) {
        long withdrawn = explained.stream()
                .mapToLong(connection -> connection.withdraw(SYMPTOMS))
                .sum();
        incidents.withdraw(each -> explained.contains(each.connection) && SYMPTOMS.contains(each.kind), withdrawn);
        found.forEach(mismatch -> mismatch.connection.report(mismatch));
    }
}
