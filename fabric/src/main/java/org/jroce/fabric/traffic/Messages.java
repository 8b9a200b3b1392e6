package org.jroce.fabric.traffic;

import java.util.stream.LongStream;
import org.jroce.core.units.Time;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;

/**
 * Messages of one size over one connection: back to back, or some at a time on a schedule. A scheduled message's
 * latency counts from when it was due, so one that had to wait shows it.
 *
 * @param periodNs between bursts; 0 for back to back
 * @param paceBps the payload rate at which packets are spread; infinite for none
 */
public record Messages(
        Common common,
        int from,
        int to,
        int sizeBytes,
        long count,
        int depth,
        double periodNs,
        int burst,
        double paceBps,
        boolean probe)
        implements Workload {

    @Override
    public boolean isEndless() {
        return count == FOREVER && common.stopNs() == Time.NEVER;
    }

    @Override
    public void start(Cluster cluster) {
        MessageSource sender = new MessageSource(this, cluster);
        sender.channel.clock().schedule(sender, EventQueue.toPs(common.startNs()));
    }

    private static final class MessageSource extends Event implements QpPair.DeliveryListener {
        private static final int MAX_OVERDUE = 100_000;

        private final Messages plan;
        private final Cluster cluster;
        private final Flow flow;
        private final MessageChannel channel;
        private final long[] dueNs;
        private long posted;
        private long completed;

        MessageSource(Messages plan, Cluster cluster) {
            String from = cluster.hosts.nameOf(plan.from);
            String to = cluster.hosts.nameOf(plan.to);
            double plannedBytes = plan.count == FOREVER ? 0 : (double) plan.count * plan.sizeBytes;
            this.plan = plan;
            this.cluster = cluster;
            this.flow = cluster.add(
                    FlowShape.between(plan.common, plan.from, plan.to, plan.depth, plan.sizeBytes),
                    new Flow.Label(from, to, plan.probe, plan.isEndless(), plannedBytes, false));
            this.channel = flow.connections().connect(plan.to, this);
            this.dueNs = new long[plan.depth];
            flow.trackWaitingMessages(this::waitingSinceNs);
        }

        /** Returns the due times of the messages in flight, and of those that are due but did not fit in the queue. */
        private LongStream waitingSinceNs() {
            long endNs = Math.min(channel.clock().nowNs(), plan.common.stopNs());
            return LongStream.concat(
                    LongStream.range(completed, posted).map(message -> dueNs[(int) (message % plan.depth)]),
                    LongStream.range(posted, plan.periodNs == 0 ? posted : Math.min(plan.count, posted + MAX_OVERDUE))
                            .map(this::scheduledNs)
                            .takeWhile(ns -> ns < endNs));
        }

        @Override
        protected void fire() {
            long nowNs = channel.clock().nowNs();
            while (posted - completed < plan.depth && hasMore(nowNs)) {
                long nextNs = nextDueNs(nowNs);
                if (nextNs > nowNs) {
                    channel.clock().schedule(this, EventQueue.toPs(nextNs));
                    return;
                }
                if (posted == 0 && plan.paceBps != Double.POSITIVE_INFINITY) {
                    channel.pace(plan.paceBps);
                }
                dueNs[(int) (posted % plan.depth)] = nextNs;
                channel.post(posted++, plan.sizeBytes);
            }
            if (posted == completed) {
                cluster.finish(flow, channel.clock(), null);
            }
        }

        private boolean hasMore(long nowNs) {
            return posted < plan.count && Math.max(nowNs, nextDueNs(nowNs)) < plan.common.stopNs();
        }

        private long nextDueNs(long nowNs) {
            return plan.periodNs == 0 ? nowNs : scheduledNs(posted);
        }

        private long scheduledNs(long message) {
            long bursts = message / plan.burst;
            return plan.common.startNs() + (long) (bursts * plan.periodNs);
        }

        @Override
        public void onCompleted(long message) {
            completed++;
            flow.onMessageDone(channel.clock().nowNs() - dueNs[(int) (message % plan.depth)]);
            fire();
        }

        @Override
        public void onFailed(String reason) {
            channel.clock().schedule(this, Time.NEVER);
            cluster.finish(flow, channel.clock(), reason);
        }
    }
}
