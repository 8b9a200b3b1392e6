package org.jroce.perf.plan;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jroce.verbs.ResumedRead;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * All that the command line asks of one end of a test.
 *
 * @param sizeWasChosen if not, a datagram test may lower the size to the path MTU
 * @param warmUp how long to exercise the code before meeting the peer
 */
public record Plan(
        Terms terms,
        boolean sizeWasChosen,
        Tuning tuning,
        PathSettings wire,
        ControlSettings control,
        Output output,
        Duration warmUp) {
    /** A plan for a test that jroce runs for its own purposes, with perftest's default for every other flag. */
    public static Plan internal(Terms terms, Tuning tuning, int pathMtuBytes, ControlSettings control) {
        PathSettings wire = new PathSettings(
                pathMtuBytes, null, false, 0, 0, null, 0, List.of(), List.of(), 14, 7, ResumedRead.RESTARTS);
        Output output =
                new Output(false, Set.of(Output.Extra.PEAK), null, null, null, List.of(), Output.Minimum.NONE, 0, null);
        return new Plan(terms, true, tuning, wire, control, output, Duration.ZERO);
    }

    /** @throws IllegalArgumentException if the chosen size does not fit in a datagram */
    public Terms termsAt(int pathMtuBytes) {
        if (terms.transport() != Transport.UD || terms.messageBytes() <= pathMtuBytes) {
            return terms;
        }
        if (sizeWasChosen && !terms.allSizes()) {
            throw new IllegalArgumentException(
                    "-s " + terms.messageBytes() + " does not fit in a datagram: the path MTU is " + pathMtuBytes);
        }
        return terms.withMessageBytes(pathMtuBytes);
    }

    /** Whether this end sends the requests of a one-way test, or leads a two-way one. */
    public boolean isRequester() {
        return control.isClient() != terms.reversed();
    }

    /** In a latency test the requester sets the pace, and the other end answers at once whatever it was told. */
    public @Nullable Load load() {
        return isRequester() || terms.bidirectional() ? tuning.load() : null;
    }
}
