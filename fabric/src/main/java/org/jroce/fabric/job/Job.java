package org.jroce.fabric.job;

import java.util.List;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Workload;

/**
 * Ranks that all go through the same steps, again and again.
 *
 * @param hosts by rank
 * @param order the numbers of the steps of one iteration, in which a step may come more than once
 * @param restNs between two iterations
 */
public record Job(
        Common common, List<Integer> hosts, List<JobStep> steps, List<Integer> order, long repeat, long restNs)
        implements Workload {
    @Override
    public int flows() {
        return hosts.size();
    }

    @Override
    public boolean isEndless() {
        return repeat == FOREVER;
    }

    /** Whether each rank sends over one QP in all, as a flow between real hosts does. */
    public boolean isOneRing() {
        JobStep step = steps.get(0);
        return steps.size() == 1
                && step.qps() == 1
                && step.collective() != null
                && step.collective().isRing();
    }

    @Override
    public void start(Cluster cluster) {
        new JobLauncher(this, cluster).launch();
    }
}
