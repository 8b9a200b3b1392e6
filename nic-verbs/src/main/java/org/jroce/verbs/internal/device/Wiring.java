package org.jroce.verbs.internal.device;

import java.security.SecureRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.NanoClock;
import org.jroce.core.link.Link;

/**
 * What a device takes from the world besides its port.
 *
 * @param linkWrapper puts faults or taps between the engine and the port
 */
public record Wiring(NanoClock clock, RandomGenerator random, UnaryOperator<Link> linkWrapper) {
    /** Real time, and keys that nobody can guess. */
    public static Wiring real() {
        long originNs = System.nanoTime();
        return new Wiring(() -> System.nanoTime() - originNs, new SecureRandom(), UnaryOperator.identity());
    }

    public Wiring wrapping(UnaryOperator<Link> wrapper) {
        return new Wiring(clock, random, wrapper);
    }
}
