package org.jroce.fabric.watch;

import java.util.List;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.traffic.Flow;

/** The goodput of one flow or tenant, and for one flow what congestion control does to it. */
final class FlowWatch {
    final Series goodputGbps;
    final Series rateGbps;
    final Series alpha;

    private final Flow first;
    private final RunningTotal bytes;

    FlowWatch(String name, List<Flow> flows) {
        this.goodputGbps = new Series(name, Series.MEAN);
        this.rateGbps = new Series(name, Series.LATEST);
        this.alpha = new Series(name, Series.LATEST);
        this.first = flows.get(0);
        this.bytes = new RunningTotal(
                () -> (double) flows.stream().mapToLong(Flow::deliveredBytes).sum());
    }

    long cnps() {
        return first.connections().count(Counter.RP_CNP_HANDLED);
    }

    void onStep(int step, long stepNs) {
        goodputGbps.set(step, 8 * bytes.takeStep() / stepNs);
        rateGbps.set(step, first.isRunning() ? first.connections().rateBps() / 1e9 : Double.NaN);
        alpha.set(step, first.isRunning() ? first.connections().alpha() : Double.NaN);
    }
}
