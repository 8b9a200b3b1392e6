package org.jroce.fabric.job;

import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;
import org.jroce.core.units.Time;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.result.CollectiveLog;
import org.jroce.fabric.topology.FlowKey;
import org.jspecify.annotations.Nullable;

/**
 * Carries the chunks of one {@link Edge}, each split evenly over its QPs. Chunks are counted on from one round of the
 * collective to the next. The two ranks may run on different threads, so each has its own fields.
 */
final class EdgeConnection {
    /** The most chunks in flight. */
    static final int DEPTH = 4;

    final long firstRound;
    private final Edge edge;
    private final RankPart from;
    private final RankPart to;
    private final boolean isInServer;
    private final Stripe[] stripes;

    // The sender's.
    private EdgeConnection[] inputs = {};
    private long released;
    private long posted;
    private long completed;

    // The receiver's.
    private EdgeConnection[] outputs = {};
    private long arrived;

    /** Must run exclusively. */
    EdgeConnection(Edge edge, RankPart from, RankPart to, long firstRound) {
        this.edge = edge;
        this.from = from;
        this.to = to;
        this.firstRound = firstRound;
        this.isInServer = from.rank.sharesServerWith(to.rank);
        this.stripes = new Stripe[from.qpsTo(to)];
        Arrays.setAll(stripes, i -> new Stripe());
    }

    void passOnFrom(EdgeConnection input) {
        inputs = ArrayUtils.add(inputs, input);
        input.outputs = ArrayUtils.add(input.outputs, this);
    }

    /** Its rank has begun another round. Returns the number of chunks that it will send in it. */
    long release() {
        for (Stripe stripe : stripes) {
            stripe.takeBusyNs(); // The last round's tail is no part of this one.
        }
        released += edge.chunks();
        postWhatIsReady();
        return edge.chunks();
    }

    private void postWhatIsReady() {
        long ready = released;
        for (EdgeConnection input : inputs) {
            ready = Math.min(ready, input.arrived + edge.ownChunks());
        }
        for (; posted < Math.min(ready, completed + DEPTH) && from.rank.isRunning(); posted++) {
            for (Stripe stripe : stripes) {
                stripe.post();
            }
        }
    }

    /** Of the QP that had chunks in flight for the longest time since the last call. */
    CollectiveLog.BusyQp takeSlowest() {
        Stripe slowest = stripes[0];
        long longestNs = -1;
        for (Stripe stripe : stripes) {
            long busyNs = stripe.takeBusyNs();
            if (busyNs > longestNs) {
                slowest = stripe;
                longestNs = busyNs;
            }
        }
        return new CollectiveLog.BusyQp(
                from.rank.number, to.rank.number, from.rank.host, to.rank.host, slowest.key, longestNs);
    }

    /** Must run exclusively. */
    void close() {
        for (Stripe stripe : stripes) {
            from.rank.flow.connections().disconnect(stripe.channel);
        }
    }

    private final class Stripe implements QpPair.DeliveryListener {
        private final MessageChannel channel = isInServer
                ? from.rank.flow.connections().connectInServer(to.rank.host, this)
                : from.rank.flow.connections().connect(to.rank.host, this);
        private final @Nullable FlowKey key = channel.flowKey();
        private long ownCompleted;
        private long ownArrived;
        private int inFlight;
        private long busySinceNs;
        private long busyNs;
        private long serverLinkBusyNs;
        private boolean hasFailed;

        void post() {
            if (inFlight++ == 0) {
                busySinceNs = from.rank.nowNs();
            }
            channel.post(posted, (int) Algorithms.shareBytes(edge.chunkBytes(), stripes.length));
        }

        /**
         * Inside a server the channels wait for each other all the time, so only the link's own load tells anything.
         */
        long takeBusyNs() {
            if (isInServer) {
                long beforeNs = serverLinkBusyNs;
                serverLinkBusyNs = channel.serverLinkBusyNs();
                return serverLinkBusyNs - beforeNs;
            }
            long nowNs = from.rank.nowNs();
            long totalNs = busyNs + (inFlight > 0 ? nowNs - busySinceNs : 0);
            busySinceNs = nowNs;
            busyNs = 0;
            return hasFailed ? Time.NEVER : totalNs;
        }

        @Override
        public void onCompleted(long message) {
            ownCompleted++;
            if (--inFlight == 0) {
                busyNs += from.rank.nowNs() - busySinceNs;
            }
            for (Stripe stripe : stripes) {
                if (stripe.ownCompleted == completed) {
                    return;
                }
            }
            completed++;
            postWhatIsReady();
            from.onChunkCompleted(EdgeConnection.this);
        }

        @Override
        public void onArrived() {
            ownArrived++;
            for (Stripe stripe : stripes) {
                if (stripe.ownArrived == arrived) {
                    return;
                }
            }
            long round = firstRound + arrived++ / edge.chunks();
            for (EdgeConnection output : outputs) {
                output.postWhatIsReady();
            }
            to.onChunkArrived(round, isInServer);
        }

        @Override
        public void onFailed(String reason) {
            hasFailed = true;
            from.rank.fail(reason);
        }
    }
}
