package org.jroce.learn;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened.
 *
 * @param serial the position in the run, counting the steps that a lesson does not show
 * @param sentFrame the frame that left or arrived
 * @param facts the QPs' state after the step
 */
public record Step(
        int serial,
        long timeNs,
        Cause kind,
        String headline,
        @Nullable SentFrame sentFrame,
        CableState cable,
        List<Decision> decisions,
        List<Fact> facts) {
    /** Who acted. */
    public enum Cause {
        APPLICATION,
        DEPARTURE,
        ARRIVAL,
        TIMER
    }

    /**
     * The cable after a step.
     *
     * @param inFlight the frame that has just left, or else the newest that is still on its way
     */
    public record CableState(int framesSent, @Nullable SentFrame inFlight) {}

    /** @param was what it was at the step before; empty if the QP did not have it */
    public record Fact(String qp, String name, String was, String value) {
        public boolean hasChanged() {
            return !was.equals(value);
        }
    }
}
