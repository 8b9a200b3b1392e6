package org.jroce.fabric.traffic;

import org.jroce.fabric.host.Marking;
import org.jroce.fabric.host.QpPair;

/** Traffic as a scenario describes it. */
public interface Workload {
    /** As a count of messages. */
    long FOREVER = Long.MAX_VALUE;

    /** Opens its flows and schedules their start. */
    void start(Cluster cluster);

    Common common();

    int flows();

    boolean isEndless();

    /**
     * What all kinds have.
     *
     * @param stopNs after which no message is begun
     */
    record Common(String name, String tenant, QpPair.Op op, Marking marking, long startNs, long stopNs) {}
}
