package org.jroce.verbs.internal.device;

import java.security.SecureRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.NanoClock;
import org.jroce.core.link.Link;
import org.jroce.core.observe.TraceListener;
import org.jroce.transport.engine.ExternalPosts;
import org.jspecify.annotations.Nullable;

/**
 * What a device takes from the world besides its port.
 *
 * @param linkWrapper puts faults or taps between the engine and the port
 * @param listener receives the trace's events, in place of any consumer of its lines
 * @param externalPosts null unless other processes use the device
 */
public record Wiring(
        NanoClock clock,
        RandomGenerator random,
        UnaryOperator<Link> linkWrapper,
        @Nullable TraceListener listener,
        @Nullable ExternalPosts externalPosts) {
    public Wiring(NanoClock clock, RandomGenerator random, UnaryOperator<Link> linkWrapper) {
        this(clock, random, linkWrapper, null, null);
    }
    /** Real time, and keys that nobody can guess. */
    public static Wiring real() {
        long originNs = System.nanoTime();
        return new Wiring(() -> System.nanoTime() - originNs, new SecureRandom(), UnaryOperator.identity());
    }

    public Wiring wrapping(UnaryOperator<Link> wrapper) {
        return new Wiring(clock, random, wrapper, listener, externalPosts);
    }

    public Wiring serving(ExternalPosts posts) {
        return new Wiring(clock, random, linkWrapper, listener, posts);
    }
}
