package org.jroce.fabric.job;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jroce.fabric.result.CollectiveLog;
import org.jroce.fabric.topology.FlowKey;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.SimulatedHosts;
import org.jroce.fabric.traffic.Workload;

/**
 * Reports the flows of {@code pattern: all-to-all} as one collective. It has no flows of its own, and must come after
 * them in the traffic.
 *
 * @param pairBytes all that each host sends to each other one
 */
public record AllPairs(Common common, List<Integer> hosts, long pairBytes) implements Workload {
    @Override
    public int flows() {
        return 0;
    }

    @Override
    public boolean isEndless() {
        return false;
    }

    @Override
    public void start(Cluster cluster) {
        if (!(cluster.hosts() instanceof SimulatedHosts simulated)) {
            return;
        }
        List<Flow> flows = cluster.flows().stream()
                .filter(flow -> flow.common().equals(common))
                .toList();
        String label = Collective.ALL_TO_ALL.label();
        int ranks = hosts.size();
        CollectiveLog log = new CollectiveLog(
                new CollectiveLog.Heading(
                        (common.name() + " " + label).strip(),
                        common.tenant(),
                        label,
                        ranks,
                        pairBytes * ranks,
                        Collective.ALL_TO_ALL.busFactor(ranks)),
                List.of(flows.size()));
        simulated.collectives().add(log);
        Map<String, Integer> rankByName = new HashMap<>();
        hosts.forEach(host -> rankByName.put(simulated.nameOf(host), rankByName.size()));
        cluster.whenRunEnds(() -> flows.forEach(flow -> {
            int from = requireNonNull(rankByName.get(flow.label().from()));
            int to = requireNonNull(rankByName.get(flow.label().to()));
            long busyNs = flow.finishedNs() - common.startNs();
            FlowKey key = flow.connections().firstFlowKey();
            log.add(
                    0,
                    0,
                    common.startNs(),
                    flow.finishedNs(),
                    0,
                    new CollectiveLog.BusyQp(from, to, hosts.get(from), hosts.get(to), key, busyNs));
        }));
    }
}
