package org.jroce.fabric.result;

import java.util.List;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.Plot;

/**
 * A run's result, with the topology and the plots that the HTML report draws.
 *
 * @param hosts empty for a simulation
 * @param flowLog empty for real hosts
 */
public record SimOutcome(Result result, Topology topology, List<Plot> plots, List<HostResult> hosts, FlowLog flowLog) {
    public boolean isSimulated() {
        return hosts.isEmpty();
    }
}
