package org.jroce.fabric.watch;

import java.util.List;
import java.util.stream.IntStream;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.topology.Topology;

/** One direction of a cable. */
final class LinkWatch {
    final Series pausedPercent;

    private final Network.DirectedLink direction;

    private final RunningTotal busyPs;
    private final List<RunningTotal> pausedNs;

    LinkWatch(Network.DirectedLink direction, int losslessPriorities) {
        this.direction = direction;
        this.pausedPercent = new Series(direction.name(), Series.MEAN);
        this.busyPs = new RunningTotal(direction.wire()::busyPs);
        this.pausedNs = IntStream.range(0, TrafficClass.PRIORITIES)
                .filter(priority -> (losslessPriorities >> priority & 1) != 0)
                .mapToObj(priority ->
                        new RunningTotal(() -> (double) direction.pausedNs().applyAsLong(priority)))
                .toList();
    }

    void onStep(int step, long stepNs) {
        double longestNs = 0;
        for (int i = 0; i < pausedNs.size(); i++) {
            longestNs = Math.max(longestNs, pausedNs.get(i).takeStep());
        }
        pausedPercent.set(step, 100 * longestNs / stepNs);
    }

    void startMeasuring() {
        busyPs.startMeasuring();
        pausedNs.forEach(RunningTotal::startMeasuring);
    }

    LinkResult result(Topology topology, double measuredNs) {
        return new LinkResult(
                direction.name(),
                topology.nameOf(direction.from()),
                topology.nameOf(direction.to()),
                direction.wire().rateBps() / 1e9,
                Math.min(1, busyPs.measured() / EventQueue.PS_PER_NS / measuredNs),
                pausedNs.stream().mapToDouble(RunningTotal::measured).max().orElse(0) / measuredNs,
                direction.wire().drops().total());
    }
}
