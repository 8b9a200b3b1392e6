package org.jroce.learn;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened.
 *
 * @param serial its place in the run, counting the steps that a lesson does not show
 * @param flight the frame that left or arrived
 * @param facts all that the QPs know afterwards
 */
public record Step(
        int serial,
        long timeNs,
        Kind kind,
        String headline,
        @Nullable Flight flight,
        Wire wire,
        List<Decision> decisions,
        List<Fact> facts) {
    /** Who acted. */
    public enum Kind {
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
    public record Wire(int framesSent, @Nullable Flight inFlight) {}

    /** @param was what it was at the step before; empty if the QP did not have it */
    public record Fact(String qp, String name, String was, String value) {
        public boolean hasChanged() {
            return !was.equals(value);
        }
    }
}
