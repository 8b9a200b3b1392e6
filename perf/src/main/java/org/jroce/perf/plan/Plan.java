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
 * @param warmUp how long to exercise the code before connecting to the peer
 */
public record Plan(
        TestParameters test,
        boolean sizeWasChosen,
        Tuning tuning,
        PathSettings path,
        ControlSettings control,
        Output output,
        Duration warmUp) {
    /** A plan for a test that jroce runs for its own purposes, with perftest's default for every other flag. */
    public static Plan internal(TestParameters test, Tuning tuning, int pathMtuBytes, ControlSettings control) {
        PathSettings path = new PathSettings(
                pathMtuBytes, null, false, 0, 0, null, 0, List.of(), List.of(), 14, 7, ResumedRead.RESTARTS);
        Output output = new Output(
                false, Set.of(Output.Extra.PEAK), null, null, null, null, List.of(), Output.Minimum.NONE, 0, null);
        return new Plan(test, true, tuning, path, control, output, Duration.ZERO);
    }

    /** @throws IllegalArgumentException if the chosen size does not fit in a datagram */
    public TestParameters testAt(int pathMtuBytes) {
        if (test.transport() != Transport.UD || test.messageBytes() <= pathMtuBytes) {
            return test;
        }
        if (sizeWasChosen && !test.allSizes()) {
            throw new IllegalArgumentException(
                    "-s " + test.messageBytes() + " does not fit in a datagram: the path MTU is " + pathMtuBytes);
        }
        return test.withMessageBytes(pathMtuBytes);
    }

    /** Whether this end sends the requests of a one-way test, or leads a two-way one. */
    public boolean isRequester() {
        return control.isClient() != test.reversed();
    }

    /** This end's rate limit. Null at a responder, which in a latency test must answer at once. */
    public @Nullable RateLimit rateLimit() {
        return isRequester() || test.bidirectional() ? tuning.rateLimit() : null;
    }
}
