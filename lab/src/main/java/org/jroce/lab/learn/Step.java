package org.jroce.lab.learn;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened.
 *
 * @param flight the frame that left or arrived
 * @param inFlight the number of the newest frame that has left and not arrived; 0 for none
 * @param facts all that the QPs know afterwards
 */
public record Step(
        long timeNs,
        Kind kind,
        String headline,
        @Nullable Flight flight,
        int inFlight,
        List<Decision> decisions,
        List<Fact> facts) {
    /** Who acted. */
    public enum Kind {
        APPLICATION,
        DEPARTURE,
        ARRIVAL,
        TIMER
    }

    /** @param was what it was at the step before; empty if the QP did not have it */
    public record Fact(String qp, String name, String was, String value) {
        public boolean hasChanged() {
            return !was.equals(value);
        }
    }
}
