package org.jroce.fabric.traffic;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.result.FlowLog;
import org.jroce.transport.queue.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The messages of one sender that each have a connection of their own, for as long as they take. */
final class Transfers {
    private final FlowShape shape;
    private final Flow flow;
    private final Runnable onEnded;
    private final Set<MessageInFlight> underWay = new LinkedHashSet<>();

    /** Null on real hosts, where the time on an idle network is not known. */
    private final @Nullable SimulatedHosts simulated;

    /** @param onEnded runs when a message has completed or failed */
    Transfers(Cluster cluster, FlowShape shape, Flow.Label label, Runnable onEnded) {
        this.shape = shape;
        this.flow = cluster.add(shape, label);
        this.onEnded = onEnded;
        this.simulated = cluster.hosts instanceof SimulatedHosts hosts ? hosts : null;
        flow.trackWaitingMessages(() -> underWay.stream().mapToLong(transfer -> transfer.startNs));
    }

    Flow flow() {
        return flow;
    }

    int underWay() {
        return underWay.size();
    }

    /** As {@link #log}, but may return {@link FlowLog#NOT_LOGGED}. */
    int logIfThereIsRoom(int to, long bytes, long startNs) {
        return simulated != null && simulated.log().admitsOneMore()
                ? log(to, FlowLog.USUAL_PORT, bytes, startNs)
                : FlowLog.NOT_LOGGED;
    }

    /** Enters a message in a simulation's log, as unfinished, and returns its number there. */
    int log(int to, int port, long bytes, long startNs) {
        SimulatedHosts hosts = requireNonNull(simulated);
        Workload.Common common = shape.common();
        long idealNs = hosts.idealTimes().ofNs(common, shape.from(), to, bytes);
        int priority = common.marking()
                .priority(hosts.settingsOf(shape.from()).dscpMap());
        return hosts.log()
                .add(new FlowLog.Source(shape.from(), common.tenant(), priority), to, port, bytes, startNs, idealNs);
    }

    /** @param startNs when it was due */
    void begin(int logged, int to, long bytes, long startNs) {
        new MessageInFlight(logged, to, bytes, startNs).postNext();
    }

    private final class MessageInFlight implements QpPair.DeliveryListener {
        private final int logged;
        private final long startNs;
        private final MessageChannel channel;
        private long unpostedBytes;

        MessageInFlight(int logged, int to, long bytes, long startNs) {
            this.logged = logged;
            this.unpostedBytes = bytes;
            this.startNs = startNs;
            this.channel = flow.connections().connect(to, this);
            underWay.add(this);
        }

        /** A trace may have a flow that is longer than the longest message. */
        void postNext() {
            int bytes = (int) Math.min(unpostedBytes, WorkRequest.MAX_MESSAGE_BYTES);
            unpostedBytes -= bytes;
            channel.post(0, bytes);
        }

        @Override
        public void onCompleted(long message) {
            if (unpostedBytes > 0) {
                postNext();
                return;
            }
            long latencyNs = channel.clock().nowNs() - startNs;
            flow.onMessageDone(latencyNs);
            end(latencyNs);
        }

        @Override
        public void onFailed(String reason) {
            flow.onFailure(reason);
            end(FlowLog.FAILED);
        }

        private void end(long fctNs) {
            if (simulated != null) {
                simulated.log().end(logged, fctNs);
            }
            underWay.remove(this);
            flow.connections().disconnect(channel);
            onEnded.run();
        }
    }
}
