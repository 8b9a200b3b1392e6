package org.jroce.cc.api;

import java.util.List;

/** What one acknowledgement tells a {@link Controller}. jroce implements this, and may add methods to it. */
public interface Ack {
    /** The bytes that are now known to have arrived, and were not before. */
    long bytes();

    /** How many of those were marked CE. It is 0 without {@link Signal#ECN_ECHO}. */
    long markedBytes();

    /** When the packet left that caused this ACK. An algorithm that acts once a round trip compares this. */
    long sentNs();

    /** The round-trip time of that packet, from when it began to leave. */
    long rttNs();

    /** The bytes that are still on their way. */
    long inFlightBytes();

    /** The switch ports that the packet left by, in order. It is empty without {@link Signal#TELEMETRY}. */
    List<Telemetry> hops();
}
