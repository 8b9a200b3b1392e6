package org.jroce.fabric.traffic;

import org.jroce.fabric.clock.EventQueue;

/** The hosts that traffic runs on: the simulator's, or those of a lab. */
public interface Hosts {
    String nameOf(int host);

    double linkRateBps(int host);

    /** How many links it has. Its connections take them in turn. */
    default int planesOf(int host) {
        return 1;
    }

    /** Hosts with the same number have a fast link between them. */
    default int serverOf(int host) {
        return host;
    }

    /** The applications of a host run on its clock. */
    EventQueue clockOf(int host);

    /** Called once for each flow, in the order of the scenario, before any traffic. */
    FlowConnections open(FlowShape shape);
}
