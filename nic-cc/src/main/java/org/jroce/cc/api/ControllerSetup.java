package org.jroce.cc.api;

/**
 * What a {@link Controller}'s constructor is given: the path, and the user's parameters. The constructor must ask for
 * each of its parameters, because those are the names that a user may set. A value that cannot be read throws
 * {@link IllegalArgumentException}. jroce implements this, and may add methods to it.
 */
public interface ControllerSetup {
    double lineRateBps();

    /** The round-trip time of the network's longest path when no packet waits. */
    long baseRttNs();

    /** The size of a full packet on the link. */
    int packetBytes();

    /** The bandwidth-delay product: the window that fills the link. */
    default double bdpBytes() {
        return lineRateBps() * baseRttNs() / 8e9;
    }

    /** A parameter such as {@code 5} or {@code 0.25}. */
    double number(String name, double defaultValue);

    /** A parameter from 0 to 1, such as {@code 0.25}, {@code 25%} or {@code 1/4}. */
    double fraction(String name, double defaultValue);

    /** A parameter such as {@code 50us}. */
    double timeNs(String name, double defaultNs);

    /** A parameter such as {@code 40Mbps}. */
    double rateBps(String name, double defaultBps);

    /** A parameter such as {@code 80} or {@code 64KB}. */
    double bytes(String name, double defaultBytes);
}
