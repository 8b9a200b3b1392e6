package org.jroce.fabric.traffic;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.jroce.core.units.Time;
import org.jroce.fabric.clock.EventQueue;
import org.jspecify.annotations.Nullable;

/** The hosts, and the flows that run on them. */
public final class Cluster {
    /** A late CNP or duplicate should still find the QPs of a flow that is over. */
    private static final long LINGER_NS = Time.MILLISECOND_NS;

    final Hosts hosts;

    final SplittableRandom random;
    final List<FlowTrace.Replay> traces = new ArrayList<>();
    private final List<Flow> flows = new ArrayList<>();
    private final Runnable onAllFinished;
    private final List<Runnable> atTheEnd = new ArrayList<>();
    private int unfinished;
    private long nextCheckNs;
    private long idleNs;

    /** @param onAllFinished runs when the last flow that has an end has reached it */
    public Cluster(Hosts hosts, SplittableRandom random, Runnable onAllFinished) {
        this.hosts = hosts;

        this.random = random;
        this.onAllFinished = onAllFinished;
    }

    public Hosts hosts() {
        return hosts;
    }

    public List<Flow> flows() {
        return flows;
    }

    /** In the order of the scenario. */
    public Map<String, List<Flow>> flowsByTenant() {
        return flows.stream()
                .collect(
                        Collectors.groupingBy(flow -> flow.common().tenant(), LinkedHashMap::new, Collectors.toList()));
    }

    /** Returns the mean progress, from 0 to 1, of the flows that are not endless. */
    public double shareDone(long nowNs) {
        double sum = 0;
        int finite = 0;
        for (Flow flow : flows) {
            if (!flow.label().endless()) {
                double plannedBytes = flow.label().plannedBytes();
                sum += Math.max(
                        plannedBytes == 0 ? 0 : flow.deliveredBytes() / plannedBytes,
                        Math.min(1, (double) nowNs / flow.common().stopNs()));
                finite++;
            }
        }
        return finite == 0 ? 0 : sum / finite;
    }

    /** The run counts as having begun at this time. */
    public void skipIdleTime(long untilNs) {
        idleNs = untilNs;
    }

    /**
     * If the run has grown by 5% since the last time, notes the flows' progress, frees what is over, and returns true.
     */
    public boolean checkProgress(long nowNs) {
        if (nowNs < nextCheckNs) {
            return false;
        }
        nextCheckNs = nowNs + (nowNs - idleNs) / 20;
        for (Flow flow : flows) {
            flow.noteProgress(nowNs);
            if (flow.finishedNs() < nowNs - LINGER_NS) {
                flow.connections().disconnectAll();
            }
        }
        return true;
    }

    /** Closes the files of its traces. */
    public void closeFiles() {
        traces.forEach(FlowTrace.Replay::close);
    }

    public void whenRunEnds(Runnable action) {
        atTheEnd.add(action);
    }

    public void onRunEnded(long nowNs) {
        atTheEnd.forEach(Runnable::run);
        traces.forEach(FlowTrace.Replay::logTheRest);
        for (Flow flow : flows) {
            flow.noteProgress(nowNs);
            flow.countOverdueMessages(nowNs);
        }
    }

    public Flow add(FlowShape shape, Flow.Label label) {
        Flow flow = new Flow(shape.common(), label, hosts.open(shape));
        flows.add(flow);
        unfinished += flow.label().endless() ? 0 : 1;
        return flow;
    }

    /**
     * @param clock that of the host which says so
     * @param failure null if it did all that it was to do
     */
    public void finish(Flow flow, EventQueue clock, @Nullable String failure) {
        if (flow.end(clock.nowNs(), failure) && !flow.label().endless()) {
            clock.runExclusively(() -> {
                if (--unfinished == 0) {
                    onAllFinished.run();
                }
            });
        }
    }
}
