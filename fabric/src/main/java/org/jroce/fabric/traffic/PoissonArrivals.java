package org.jroce.fabric.traffic;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jroce.core.units.Time;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.MessageChannel;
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

        private final SplittableRandom random;
        private final double meanGapPs;
        private final Flow flow;
        private final Set<MessageInFlight> transfers = new LinkedHashSet<>();

        ArrivalSource(PoissonArrivals plan, Cluster cluster) {
            this.plan = plan;
            this.cluster = cluster;

            this.random = cluster.random.split();
            this.meanGapPs = 8e12 * plan.sizes.meanBytes() / (plan.load * cluster.hosts.linkRateBps(plan.from));
            this.flow = cluster.add(
                    new FlowShape(plan.common, plan.from, plan.to, 1, plan.sizes.maxBytes(), true),
                    new Flow.Label(cluster.hosts.nameOf(plan.from), "any", false, plan.isEndless(), 0));
            flow.trackWaitingMessages(() -> transfers.stream().mapToLong(transfer -> transfer.startNs));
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
            if (transfers.size() < plan.maxConnections) {
                new MessageInFlight(to).channel.post(0, bytes);
            } else {
                flow.onTurnedAway();
            }
            scheduleAfter(clock().nowPs());
        }

        private void finishIfDone() {
            if (clock().nowNs() >= plan.common.stopNs() && transfers.isEmpty()) {
                cluster.finish(flow, clock().nowNs(), null);
            }
        }

        private final class MessageInFlight implements QpPair.DeliveryListener {
            private final long startNs;
            private final MessageChannel channel;

            MessageInFlight(int to) {
                this.channel = flow.connections().connect(to, this);
                // A READ is posted by the other host, whose clock may be ahead. That shifts the start, not the latency.
                this.startNs = channel.clock().nowNs();
                transfers.add(this);
            }

            @Override
            public void onCompleted(long message) {
                flow.onMessageDone(channel.clock().nowNs() - startNs);
                end();
            }

            @Override
            public void onFailed(String reason) {
                flow.onFailure(reason);
                end();
            }

            private void end() {
                transfers.remove(this);
                flow.connections().disconnect(channel);
                finishIfDone();
            }
        }
    }
}
