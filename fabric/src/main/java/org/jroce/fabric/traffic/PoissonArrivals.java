package org.jroce.fabric.traffic;

import java.util.List;
import java.util.SplittableRandom;
import org.jroce.core.units.Time;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.QpPair;

/**
 * Messages that arrive at one host at random, each for a host chosen at random. Each gets a connection of its own, and
 * so starts at the line rate, as in the published studies.
 *
 * @param load the share of the host's link that their payload would fill
 * @param maxConnections beyond which an arrival is turned away, so that an overload takes bounded memory
 */
public record PoissonArrivals(
        Common common, int from, List<Integer> to, SizeDistribution sizes, double load, int maxConnections)
        implements Workload {

    @Override
    public boolean isEndless() {
        return common.stopNs() == Time.NEVER;
    }

    @Override
    public boolean connectsAtAnyTime() {
        return true;
    }

    @Override
    public void start(Cluster cluster) {
        new ArrivalSource(this, cluster).scheduleAfter(EventQueue.toPs(common.startNs()));
    }

    private static final class ArrivalSource extends Event {
        private final PoissonArrivals plan;
        private final Cluster cluster;

        private final SplittableRandom random;
        private final double meanGapPs;
        private final Transfers transfers;

        ArrivalSource(PoissonArrivals plan, Cluster cluster) {
            this.plan = plan;
            this.cluster = cluster;

            this.random = cluster.random.split();
            this.meanGapPs = 8e12 * plan.sizes.meanBytes() / (plan.load * cluster.hosts.linkRateBps(plan.from));
            this.transfers = new Transfers(
                    cluster,
                    new FlowShape(plan.common, plan.from, plan.to, 1, plan.sizes.maxBytes(), true),
                    new Flow.Label(cluster.hosts.nameOf(plan.from), "any", false, plan.isEndless(), 0, false),
                    this::finishIfDone);
        }

        private EventQueue clock() {
            return cluster.hosts.clockOf(plan.from);
        }

        void scheduleAfter(long lastPs) {
            long nextPs = (long) (lastPs - meanGapPs * StrictMath.log(1 - random.nextDouble()));
            clock().schedule(this, Math.min(nextPs, EventQueue.toPs(plan.common.stopNs())));
        }

        @Override
        protected void fire() {
            if (clock().nowNs() >= plan.common.stopNs()) {
                finishIfDone();
                return;
            }
            int to;
            do {
                to = plan.to.get(random.nextInt(plan.to.size()));
            } while (to == plan.from);
            int bytes = plan.sizes.draw(random);
            // A READ is posted by the other host, whose clock may be ahead. That shifts the start, not the latency.
            long startNs = cluster.hosts
                    .clockOf(plan.common.op() == QpPair.Op.READ ? to : plan.from)
                    .nowNs();
            int logged = transfers.logIfThereIsRoom(to, bytes, startNs);
            if (transfers.underWay() < plan.maxConnections) {
                transfers.begin(logged, to, bytes, startNs);
            } else {
                transfers.flow().onTurnedAway();
            }
            scheduleAfter(clock().nowPs());
        }

        private void finishIfDone() {
            if (clock().nowNs() >= plan.common.stopNs() && transfers.underWay() == 0) {
                cluster.finish(transfers.flow(), clock(), null);
            }
        }
    }
}
