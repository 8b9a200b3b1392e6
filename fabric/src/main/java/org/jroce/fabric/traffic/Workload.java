package org.jroce.fabric.traffic;

import org.jroce.fabric.host.Marking;
import org.jroce.fabric.host.QpPair;

/** Traffic as a scenario describes it. */
public interface Workload {
    /** A count of messages that means "without end". */
    long FOREVER = Long.MAX_VALUE;

    /** Opens its flows and schedules their start. */
    void start(Cluster cluster);

    Common common();

    default int flows() {
        return 1;
    }

    boolean isEndless();

    /** Whether it connects two hosts without notice, so that all hosts must run on one thread. */
    default boolean connectsAtAnyTime() {
        return false;
    }

    /**
     * The settings that every kind of workload has.
     *
     * @param stopNs after which no message is begun
     * @param entry its place in the scenario's list of traffic
     */
    record Common(String name, String tenant, QpPair.Op op, Marking marking, long startNs, long stopNs, int entry) {
        public Common with(Marking newMarking, long newStartNs) {
            return new Common(name, tenant, op, newMarking, newStartNs, stopNs, entry);
        }
    }
}
