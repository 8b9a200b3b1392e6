package org.jroce.fabric.job;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.result.CollectiveLog;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jspecify.annotations.Nullable;

/**
 * One process of a job. It goes through the steps at its own pace, and waits for other ranks only by waiting for their
 * data. It is one flow of the results, and an iteration counts as that flow's message.
 */
final class Rank extends Event {
    final int number;
    final int host;
    final int planes;
    final Flow flow;

    /** By step; null for one of computing. */
    final @Nullable RankPart[] parts;

    private final Job job;
    private final Cluster cluster;
    private final CollectiveLog iterations;
    private final EventQueue clock;
    private final int server;
    private long iteration;
    private long iterationStartNs;

    /** In the job's order of steps. */
    private int next;

    private @Nullable RankPart current;

    /** When it has computed enough to go on. */
    private long readyNs;

    private long waitingSinceNs;

    Rank(Job job, int number, Cluster cluster, Flow flow, CollectiveLog iterations) {
        this.job = job;
        this.number = number;
        this.cluster = cluster;
        this.flow = flow;
        this.iterations = iterations;
        this.host = job.hosts().get(number);
        this.planes = cluster.hosts().planesOf(host);
        this.server = cluster.hosts().serverOf(host);
        this.clock = cluster.hosts().clockOf(host);
        this.parts = new RankPart[job.steps().size()];
        this.iterationStartNs = job.common().startNs();
        restUntil(iterationStartNs);
        flow.trackWaitingMessages(() -> LongStream.of(waitingSinceNs));
    }

    /** A second call changes nothing. */
    void scheduleStart() {
        clock.schedule(this, EventQueue.toPs(job.common().startNs()));
    }

    @Override
    protected void fire() {
        advance();
    }

    /** Takes as many steps as it can. */
    void advance() {
        while (isRunning() && iteration < job.repeat() && (current == null || current.isDone())) {
            if (current != null) {
                current.end(nowNs());
                current = null;
            } else if (nowNs() < readyNs) {
                clock.schedule(this, EventQueue.toPs(readyNs));
                return;
            } else if (next == job.order().size()) {
                endIteration();
            } else {
                begin(job.order().get(next++));
            }
        }
        if (iteration == job.repeat()
                && Stream.of(parts).allMatch(part -> part == null || part.chunksToComplete == 0)) {
            cluster.finish(flow, clock, null);
        }
    }

    private void begin(int step) {
        restUntil(nowNs() + job.steps().get(step).computeNs());
        current = parts[step];
        if (current != null) {
            current.begin();
        }
    }

    private void endIteration() {
        flow.onMessageDone(nowNs() - iterationStartNs);
        iterations.add(iteration++, 0, iterationStartNs, nowNs(), 0, null);
        next = 0;
        iterationStartNs = nowNs() + job.restNs();
        restUntil(iterationStartNs);
    }

    private void restUntil(long timeNs) {
        readyNs = timeNs;
        waitingSinceNs = timeNs;
    }

    /** Its flow has delivered nothing, and yet it has not stalled. */
    void onProgressInServer() {
        waitingSinceNs = Math.max(waitingSinceNs, nowNs());
    }

    /** All who would wait for it, directly or through others, give up too. Must run exclusively. */
    void fail(String reason) {
        boolean isRing = job.steps().stream()
                .allMatch(step -> step.collective() != null && step.collective().isRing());
        String broken =
                "its " + (isRing ? "ring" : "job") + " broke at " + flow.label().from();
        Set<List<RankPart>> reached = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Queue<Rank> failing = new ArrayDeque<>(List.of(this)); !failing.isEmpty(); ) {
            Rank rank = failing.remove();
            cluster.finish(rank.flow, clock(), rank.equals(this) ? reason : broken);
            for (RankPart part : rank.parts) {
                if (part != null && reached.add(part.group)) {
                    part.group.stream()
                            .map(peer -> peer.rank)
                            .filter(Rank::isRunning)
                            .forEach(failing::add);
                }
            }
        }
    }

    void onRunEnded() {
        if (current != null) {
            current.end(Time.NEVER);
        }
    }

    boolean isRunning() {
        return flow.isRunning();
    }

    boolean sharesServerWith(Rank other) {
        return server == other.server;
    }

    EventQueue clock() {
        clock.catchUp();
        return clock;
    }

    long nowNs() {
        return clock().nowNs();
    }
}
