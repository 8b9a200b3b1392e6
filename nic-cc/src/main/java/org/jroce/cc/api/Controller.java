package org.jroce.cc.api;

import java.util.Map;
import java.util.Set;

/**
 * The congestion control of one QP. Events go in; a rate and a window come out. Every method has a default, so an
 * algorithm overrides only what it needs.
 *
 * <p>A plug-in is a public class that implements this, with a public constructor that takes a {@link ControllerSetup}
 * or nothing. One thread calls an instance, on the packet path, so it should neither block nor allocate. Times are in
 * nanoseconds on the engine's clock, which may be a virtual one. Sizes and rates count whole frames as a link does,
 * with their headers, preamble and gap.
 *
 * <p>Not every instance serves the user's traffic. jroce makes some to check the parameters, on a made-up path, and
 * more for its warm-up. The runs of a sweep share the class, and so its static fields, across threads.
 */
public interface Controller {
    /** What the algorithm wants to hear. It is asked once, and must be the same for every QP. */
    default Set<Signal> signals() {
        return Set.of(Signal.CNP, Signal.ACK, Signal.ECN_ECHO);
    }

    /** A packet of data has left, for the first time or again. */
    default void onSent(int bytes, long nowNs) {}

    /** Packets have arrived. The {@code ack} is valid only during the call. */
    default void onAck(Ack ack, long nowNs) {}

    /** The peer has sent a congestion notification packet. */
    default void onCnp(long nowNs) {}

    /**
     * Packets were lost or trimmed. This may be called many times in one round trip.
     *
     * @param isTimeout whether silence showed it, and not the arrival of later packets
     */
    default void onLoss(boolean isTimeout, long nowNs) {}

    /** Time has passed. This is called before each packet, and not at all while the QP has nothing to send. */
    default void onTime(long nowNs) {}

    /** When {@link #onTime} will next raise a limit. A QP that is being held back is woken then. */
    default long deadlineNs() {
        return Long.MAX_VALUE;
    }

    /** The rate to pace packets at. Infinity sets no limit, and less than 1 kb/s counts as 1 kb/s. */
    default double rateBps() {
        return Double.POSITIVE_INFINITY;
    }

    /**
     * A packet may leave while fewer bytes than this are in flight, or none are. It needs {@link Signal#ACK}. Infinity
     * sets no limit.
     */
    default double windowBytes() {
        return Double.POSITIVE_INFINITY;
    }

    /**
     * The algorithm's own variables, for a debugger. One named {@code alpha} is also plotted. It must change nothing.
     */
    default Map<String, Number> variables(long nowNs) {
        return Map.of();
    }
}
