package org.jroce.learn.room;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jroce.report.LadderArrow;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened.
 *
 * @param serial the position in the run, counting the steps that a lesson does not show
 * @param sentFrame the frame that left, passed a switch or arrived
 * @param inFlight the frame that has just left, or else the newest that is still on its first cable
 * @param facts the QPs' state after the step
 * @param queues the switch's ports towards B after the step; empty without a switch
 */
public record Step(
        int serial,
        long timeNs,
        Cause kind,
        String headline,
        @Nullable SentFrame sentFrame,
        @Nullable SentFrame inFlight,
        List<Decision> decisions,
        List<Fact> facts,
        List<QueueState> queues) {
    /** Who acted. */
    public enum Cause {
        APPLICATION,
        DEPARTURE,
        SWITCH,
        ARRIVAL,
        TIMER
    }

    /** @param was what it was at the step before; empty if the QP did not have it */
    public record Fact(String qp, String name, String was, String value) {
        public boolean hasChanged() {
            return !was.equals(value);
        }
    }

    /** What waits at one port of a switch, the oldest frame first. */
    public record QueueState(String name, long bytes, List<SentFrame> frames) {}

    /** Whether a frame leaves in this step whose line begins with one of these words. */
    public boolean sends(String... names) {
        return kind == Cause.DEPARTURE && sentFrame != null && Stream.of(names).anyMatch(sentFrame.line()::startsWith);
    }

    /** The frames of these steps in the order in which they left, each with all that the steps tell of it. */
    public static List<LadderArrow> arrowsOf(List<Step> steps) {
        Map<Integer, SentFrame> frames = new TreeMap<>();
        for (Step step : steps) {
            SentFrame sent = step.sentFrame;
            if (sent != null) {
                frames.merge(sent.number(), sent, (first, later) -> first.switched(later.path(), later.bySwitch()));
            }
        }
        return frames.values().stream()
                .map(sent -> sent.asArrow()
                        .with(
                                LadderArrow.Trait.AFTER_OMISSION,
                                sent.number() > 1 && !frames.containsKey(sent.number() - 1)))
                .toList();
    }
}
