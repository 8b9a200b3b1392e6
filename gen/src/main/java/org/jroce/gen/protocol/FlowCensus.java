package org.jroce.gen.protocol;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.FlowConnections;
import org.jroce.fabric.traffic.FlowShape;
import org.jroce.fabric.traffic.Hosts;
import org.jroce.fabric.traffic.Workload;

/** Lists the flows of some workloads, by starting them on hosts that do nothing. */
public final class FlowCensus {
    /** The connections to each receiver of a flow that would have one for each message. */
    private static final int SHARED_CONNECTIONS = 4;

    private static final int SHARED_DEPTH = 16;

    private final List<FlowShape> shapes = new ArrayList<>();
    private final List<HostJob.JobPart> partByFlow = new ArrayList<>();
    private final Cluster cluster;

    public FlowCensus(List<Workload> traffic, List<HostJob.LabHost> hosts) {
        this.cluster = new Cluster(new IdleHosts(hosts), new SplittableRandom(0), () -> {});
        for (Workload workload : traffic) {
            HostJob.JobPart part = new HostJob.JobPart(shapes.size(), workload);
            workload.start(cluster);
            partByFlow.addAll(Collections.nCopies(shapes.size() - part.firstFlow(), part));
        }
    }

    public static int connectionsOf(FlowShape shape) {
        return shape.connectsPerMessage() ? SHARED_CONNECTIONS : 1;
    }

    public static int depthOf(FlowShape shape) {
        return shape.connectsPerMessage() ? SHARED_DEPTH : shape.depth();
    }

    /** The sender first. */
    public static List<Integer> hostsOf(FlowShape shape) {
        return Stream.concat(Stream.of(shape.from()), shape.to().stream())
                .distinct()
                .toList();
    }

    public List<FlowShape> shapes() {
        return shapes;
    }

    /** Only their names and labels mean anything. */
    public List<Flow> flows() {
        return cluster.flows();
    }

    public HostJob.JobPart partOf(int flow) {
        return partByFlow.get(flow);
    }

    private final class IdleHosts implements Hosts, FlowConnections, MessageChannel {
        private final List<HostJob.LabHost> hosts;
        private final EventQueue clock = new EventQueue();

        IdleHosts(List<HostJob.LabHost> hosts) {
            this.hosts = hosts;
        }

        @Override
        public String nameOf(int host) {
            return hosts.get(host).name();
        }

        @Override
        public double linkRateBps(int host) {
            return hosts.get(host).linkRateBps();
        }

        @Override
        public EventQueue clockOf(int host) {
            return clock;
        }

        @Override
        public FlowConnections open(FlowShape shape) {
            shapes.add(shape);
            return this;
        }

        @Override
        public MessageChannel connect(int to, QpPair.DeliveryListener listener) {
            return this;
        }

        @Override
        public void disconnect(MessageChannel channel) {}

        @Override
        public long deliveredBytes() {
            return 0;
        }

        @Override
        public long count(Counter counter) {
            return 0;
        }

        @Override
        public double rateBps() {
            return Double.NaN;
        }

        @Override
        public void post(long message, int bytes) {
            throw new IllegalStateException("this clock never runs");
        }

        @Override
        public void pace(double payloadBps) {}

        @Override
        public EventQueue clock() {
            return clock;
        }
    }
}
