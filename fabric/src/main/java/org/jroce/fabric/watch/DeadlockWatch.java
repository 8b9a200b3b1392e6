package org.jroce.fabric.watch;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jroce.core.wire.PauseFrame;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.switching.EgressQueue;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a cycle of stuck queues. A paused queue waits for those of the next switch that hold its frames, since only
 * they can end the pause.
 */
public final class DeadlockWatch {
    private final Network network;
    private final long longestDelayNs;
    private Set<EgressQueue> stuck = Set.of();
    private @Nullable Deadlock first;

    /** @param sinceNs when the last of the queues stopped */
    public record Deadlock(List<EgressQueue> cycle, long sinceNs) {}

    DeadlockWatch(Network network, Topology topology) {
        this.network = network;
        this.longestDelayNs = topology.cables().stream()
                .mapToLong(Topology.Cable::delayNs)
                .max()
                .orElse(0);
    }

    public Optional<Deadlock> first() {
        return Optional.ofNullable(first);
    }

    /** Whether none of its queues has sent a frame since. */
    public boolean stillHolds(Deadlock deadlock) {
        return deadlock.cycle.stream().allMatch(queue -> stoppedNs(queue) <= deadlock.sinceNs && isStuck(queue));
    }

    void check(List<QueueWatch> queues) {
        if (first != null) {
            return;
        }
        Set<EgressQueue> before = stuck;
        stuck = new LinkedHashSet<>();
        for (QueueWatch watch : queues) {
            if (isStuck(watch.queue()) && network.peerOf(watch.queue().port()).isPresent()) {
                stuck.add(watch.queue());
            }
        }
        if (!stuck.equals(before)) {
            Set<EgressQueue> seen = new HashSet<>();
            stuck.forEach(queue -> follow(queue, new ArrayList<>(), seen));
        }
    }

    private void follow(EgressQueue queue, List<EgressQueue> path, Set<EgressQueue> seen) {
        if (first == null && path.contains(queue)) {
            List<EgressQueue> cycle = List.copyOf(path.subList(path.indexOf(queue), path.size()));
            first = new Deadlock(
                    cycle, cycle.stream().mapToLong(this::stoppedNs).max().orElseThrow());
        } else if (first == null && seen.add(queue)) {
            SwitchPort in = network.peerOf(queue.port()).orElseThrow();
            path.add(queue);
            in.owner()
                    .queuesHolding(in, queue.priority())
                    .filter(stuck::contains)
                    .forEach(next -> follow(next, path, seen));
            path.remove(path.size() - 1);
        }
    }

    /** A queue is stuck once it has been paused for longer than the longest pause and the travel time of a resume. */
    private boolean isStuck(EgressQueue queue) {
        long stuckNs = queue.stuckPs(network.events().nowPs()) / EventQueue.PS_PER_NS;
        double rateBps = queue.port().wire().rateBps();
        return stuckNs > 0 && stuckNs > PauseFrame.durationNs(PauseFrame.MAX_QUANTA, rateBps) + 4 * longestDelayNs;
    }

    private long stoppedNs(EgressQueue queue) {
        long nowPs = network.events().nowPs();
        return (nowPs - queue.stuckPs(nowPs)) / EventQueue.PS_PER_NS;
    }
}
