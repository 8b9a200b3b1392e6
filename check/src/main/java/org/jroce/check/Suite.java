package org.jroce.check;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.check.CheckResult.TracedPacket;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.core.wire.DscpMap;
import org.jroce.report.RunFailure;

/** Runs checks against a peer, in as few runs of its perftest as they allow. */
public record Suite(Testbed testbed, Options options) implements Checker {

    /**
     * @param dscp the DSCP of the packets that the checks send
     * @param answerTimeout how long an answer may take
     * @param startUpTime how long the peer's perftest may take to start and connect
     */
    public record Options(int tcpPort, int dscp, Duration answerTimeout, Duration startUpTime) {}

    /**
     * @param withPauses whether to include the check that sends pause frames
     * @param mapOfPeer says which priority that check pauses
     */
    public static List<Check> builtIn(boolean withPauses, DscpMap mapOfPeer) {
        return Stream.of(
                        Script.builtIn("responder"),
                        Script.builtIn("requester"),
                        CnpChecks.ALL,
                        SenderChecks.all(withPauses, mapOfPeer))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void run(List<Check> checks, Consumer<CheckResult> results) throws InterruptedException {
        Map<PeerRole, Deque<Check>> byRole = checks.stream()
                .collect(Collectors.groupingBy(
                        Check::peer, LinkedHashMap::new, Collectors.toCollection(ArrayDeque::new)));
        for (Deque<Check> waiting : byRole.values()) {
            while (!waiting.isEmpty()) {
                try (PeerRun run = new PeerRun(testbed, options)) {
                    try {
                        runWhilePeerLasts(waiting, run, results);
                    } catch (RunFailure e) {
                        throw new RunFailure(
                                "in the check " + waiting.getFirst().name() + ", " + e.getMessage() + run.lastOutput(),
                                e);
                    }
                }
            }
        }
    }

    /** A check that puts a QP in error may end the peer's perftest. An interrupted check is run again in a new one. */
    private static void runWhilePeerLasts(Deque<Check> waiting, PeerRun run, Consumer<CheckResult> results)
            throws InterruptedException {
        Check first = waiting.getFirst();
        Iterator<ScriptedQp> spare = run.connect(
                        first.peer(),
                        waiting.stream().mapToInt(Check::queuePairs).sum())
                .iterator();
        for (boolean lasts = true; lasts && !waiting.isEmpty(); waiting.removeFirst()) {
            Check check = waiting.getFirst();
            List<ScriptedQp> qps =
                    Stream.generate(spare::next).limit(check.queuePairs()).toList();
            Judgement judgement = check.procedure().run(qps);
            List<TracedPacket> packets = qps.stream()
                    .flatMap(qp -> qp.evidence().stream())
                    .sorted(Comparator.comparingLong(TracedPacket::timeNs))
                    .toList();
            lasts = run.isAlive();
            if (!lasts && !check.equals(first)) {
                return;
            }
            // The only valid reason to exit without answering is that a requester has used up its retries.
            boolean missed =
                    judgement.verdict() == CheckVerdict.FAIL && judgement.seen().equals(Trace.NOTHING);
            if (!lasts
                    && ((missed && check.peer().timeoutCode() == 0)
                            || packets.stream().allMatch(TracedPacket::wasSent))) {
                throw new RunFailure("the peer's perftest ended without answering");
            }
            results.accept(new CheckResult(check, judgement, packets));
        }
    }
}
