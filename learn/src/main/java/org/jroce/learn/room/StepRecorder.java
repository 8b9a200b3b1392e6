package org.jroce.learn.room;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.observe.TraceListener;
import org.jroce.transport.qp.QpSnapshot;
import org.jspecify.annotations.Nullable;

/** Collects a run's steps, each with the engine's decisions since the last, and the QPs' state after it. */
final class StepRecorder implements TraceListener {
    private static final int MAX_STEPS = 500;

    /** Another thread may read them while the run is stuck. */
    final List<Step> steps = new CopyOnWriteArrayList<>();

    /** A step that fails this test is left out, and its changes are shown with the next step. */
    Predicate<Step> shows = step -> true;

    private final List<Decision> decisions = new ArrayList<>();
    private final Map<List<String>, String> known = new HashMap<>();
    private int serial;

    @Override
    public void onEvent(long timeNs, int qpn, TraceEvent event) {
        decisions.add(Decision.here(event));
    }

    void add(Decision decision) {
        decisions.add(decision);
    }

    boolean hasDecisions() {
        return !decisions.isEmpty();
    }

    boolean isFull() {
        return steps.size() >= MAX_STEPS;
    }

    /** Makes the present state the one that the next step is compared with. */
    void skip(Map<String, QpSnapshot> qps) {
        decisions.clear();
        remember(factsOf(qps));
    }

    Step add(
            long timeNs,
            Step.Cause kind,
            String headline,
            @Nullable SentFrame sent,
            @Nullable SentFrame inFlight,
            Map<String, QpSnapshot> qps,
            List<Step.QueueState> queues) {
        // A later decision about a packet already tells the student that the packet was received.
        if (decisions.size() > 1) {
            decisions.removeIf(decision -> decision.event() instanceof TraceEvent.Received);
        }
        Step step = new Step(
                serial++,
                timeNs,
                kind,
                headline,
                sent,
                inFlight,
                decisions.stream().distinct().toList(),
                factsOf(qps),
                queues);
        decisions.clear();
        if (kind == Step.Cause.APPLICATION || shows.test(step)) {
            steps.add(step);
            remember(step.facts());
        }
        return step;
    }

    private void remember(List<Step.Fact> facts) {
        known.clear();
        facts.forEach(fact -> known.put(List.of(fact.qp(), fact.name()), fact.value()));
    }

    private List<Step.Fact> factsOf(Map<String, QpSnapshot> qps) {
        List<Step.Fact> facts = new ArrayList<>();
        qps.forEach((qp, snapshot) -> snapshot.byName()
                .forEach((name, value) -> facts.add(
                        new Step.Fact(qp, name, known.getOrDefault(List.of(qp, name), ""), value.toString()))));
        return facts;
    }
}
