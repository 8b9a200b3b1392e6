package org.jroce.fabric.traffic;

import org.jroce.fabric.clock.EventQueue;

/** The hosts that traffic runs on: the simulator's, or those of a lab. */
public interface Hosts {
    String nameOf(int host);

    double linkRateBps(int host);

    /** The applications of a host run on its clock. */
    EventQueue clockOf(int host);

    /** Called once for each flow, in the order of the scenario, before any traffic. */
    FlowConnections open(FlowShape shape);
}
