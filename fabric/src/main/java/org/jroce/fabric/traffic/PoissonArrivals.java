package org.jroce.fabric.traffic;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jroce.core.units.Time;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.Host;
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
    public void start(Cluster cluster) {
        new ArrivalSource(this, cluster).scheduleAfter(EventQueue.toPs(common.startNs()));
    }

    private static final class ArrivalSource extends Event {
        private final PoissonArrivals plan;
        private final Cluster cluster;
        private final Host from;
        private final SplittableRandom random;
        private final double meanGapPs;
        private final Flow flow;
        private final Set<MessageInFlight> transfers = new LinkedHashSet<>();

        ArrivalSource(PoissonArrivals plan, Cluster cluster) {
            this.plan = plan;
            this.cluster = cluster;
            this.from = cluster.hosts.get(plan.from);
            this.random = cluster.random.split();
            this.meanGapPs =
                    8e12 * plan.sizes.meanBytes() / (plan.load * from.wire().rateBps());
            this.flow =
                    cluster.add(new Flow(plan.common, new Flow.Label(from.name(), "any", false, plan.isEndless(), 0)));
            flow.trackWaitingMessages(() -> transfers.stream().mapToLong(transfer -> transfer.startNs));
        }

        void scheduleAfter(long lastPs) {
            long nextPs = (long) (lastPs - meanGapPs * StrictMath.log(1 - random.nextDouble()));
            from.clock().schedule(this, Math.min(nextPs, EventQueue.toPs(plan.common.stopNs())));
        }

        @Override
        protected void fire() {
            if (from.clock().nowNs() >= plan.common.stopNs()) {
                finishIfDone();
                return;
            }
            int to;
            do {
                to = plan.to.get(random.nextInt(plan.to.size()));
            } while (to == plan.from);
            int bytes = plan.sizes.draw(random);
            if (transfers.size() < plan.maxConnections) {
                new MessageInFlight(cluster.hosts.get(to)).pair.post(0, bytes);
            } else {
                flow.onTurnedAway();
            }
            scheduleAfter(from.clock().nowPs());
        }

        private void finishIfDone() {
            if (from.clock().nowNs() >= plan.common.stopNs() && transfers.isEmpty()) {
                cluster.finish(flow, from.clock().nowNs(), null);
            }
        }

        private final class MessageInFlight implements QpPair.DeliveryListener {
            private final long startNs;
            private final QpPair pair;

            MessageInFlight(Host to) {
                this.pair = flow.connect(from, to, 1, this);
                // A READ is posted by the other host, whose clock may be ahead. That shifts the start, not the latency.
                this.startNs = pair.clock().nowNs();
                transfers.add(this);
            }

            @Override
            public void onCompleted(long message) {
                flow.onMessageDone(pair.clock().nowNs() - startNs);
                end();
            }

            @Override
            public void onFailed(String reason) {
                flow.onFailure(reason);
                end();
            }

            private void end() {
                transfers.remove(this);
                flow.disconnect(pair);
                finishIfDone();
            }
        }
    }
}
