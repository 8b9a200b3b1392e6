package org.jroce.fabric.traffic;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;

/**
 * An all-reduce over a ring of N ranks, in 2(N - 1) steps. In each, a rank passes one Nth of the data on to the next,
 * once it has received the previous step's chunk. Each rank is a flow, and a whole all-reduce counts as its message.
 *
 * @param computeNs how long a rank rests between two all-reduces
 */
public record RingAllReduce(Common common, List<Integer> ranks, int chunkBytes, long count, long computeNs)
        implements Workload {
    private static final int DEPTH = 4;

    @Override
    public int flows() {
        return ranks.size();
    }

    @Override
    public boolean isEndless() {
        return count == FOREVER;
    }

    @Override
    public void start(Cluster cluster) {
        List<Rank> ring = new ArrayList<>();
        for (int i = 0; i < ranks.size(); i++) {
            ring.add(new Rank(this, cluster, ring));
            ring.get(i).channel.clock().schedule(ring.get(i), EventQueue.toPs(common.startNs()));
        }
    }

    private static final class Rank extends Event implements QpPair.DeliveryListener {
        private final RingAllReduce plan;
        private final Cluster cluster;
        private final List<Rank> ring;
        private final int next;
        private final int steps;
        private final long chunks;
        private final Flow flow;
        private final MessageChannel channel;
        private long posted;
        private long completed;
        private long arrived;
        private long roundStartNs;

        Rank(RingAllReduce plan, Cluster cluster, List<Rank> ring) {
            this.plan = plan;
            this.cluster = cluster;
            this.ring = ring;
            this.next = (ring.size() + 1) % plan.ranks.size();
            this.steps = 2 * (plan.ranks.size() - 1);
            this.chunks = plan.isEndless() ? FOREVER : plan.count * steps;
            int from = plan.ranks.get(ring.size());
            int to = plan.ranks.get(next);
            double plannedBytes = plan.isEndless() ? 0 : (double) chunks * plan.chunkBytes;
            this.flow = cluster.add(
                    FlowShape.between(plan.common, from, to, DEPTH, plan.chunkBytes),
                    new Flow.Label(
                            cluster.hosts.nameOf(from),
                            cluster.hosts.nameOf(to),
                            false,
                            plan.isEndless(),
                            plannedBytes,
                            false));
            this.channel = flow.connections().connect(to, this);
            this.roundStartNs = plan.common.startNs();
            flow.trackWaitingMessages(() -> LongStream.of(roundStartNs));
        }

        @Override
        protected void fire() {
            while (posted < chunks && posted <= arrived && posted - completed < DEPTH && flow.failure() == null) {
                if (posted % steps == 0 && channel.clock().nowNs() < roundStartNs) {
                    channel.clock().schedule(this, EventQueue.toPs(roundStartNs));
                    return;
                }
                channel.post(posted++, plan.chunkBytes);
            }
            if (completed == chunks && arrived == chunks) {
                cluster.finish(flow, channel.clock().nowNs(), null);
            }
        }

        @Override
        public void onCompleted(long message) {
            completed++;
            fire();
        }

        @Override
        public void onArrived() {
            ring.get(next).onChunk();
        }

        private void onChunk() {
            if (++arrived % steps == 0) {
                flow.onMessageDone(Math.max(0, channel.clock().nowNs() - roundStartNs));
                roundStartNs = channel.clock().nowNs() + plan.computeNs;
            }
            fire();
        }

        @Override
        public void onFailed(String reason) {
            cluster.finish(flow, channel.clock().nowNs(), reason);
            String broken = "its ring broke at " + flow.label().from();
            ring.forEach(rank -> cluster.finish(rank.flow, channel.clock().nowNs(), broken));
        }
    }
}
