package org.jroce.gen.agent;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.traffic.FlowConnections;
import org.jroce.fabric.traffic.FlowShape;
import org.jroce.fabric.traffic.Hosts;
import org.jroce.gen.protocol.FlowCensus;
import org.jroce.gen.protocol.HostJob;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.plan.Addresses;
import org.jroce.verbs.Access;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePairOptions;

/** Gives a job's workloads the QPs of this host's device. What other hosts do is on a clock that never runs. */
final class WireHost implements Hosts, AutoCloseable {
    /** As many as an RNIC's perftest takes, and enough between two agents. */
    static final int OUTSTANDING_READS = 16;

    /** perftest spreads small messages over a page, which on some machines has this size. */
    private static final int LEAST_REGION_BYTES = 64 << 10;

    /** One pass of the engine takes in this many messages before any receive request is posted again. */
    private static final int SPARE_RECEIVES = 64;

    final EventQueue clock = new EventQueue();
    final CompletionQueue completions;
    final List<WireFlow> flows = new ArrayList<>();

    private final HostJob job;
    private final ProtectionDomain domain;
    private final MemoryRegion region;
    private final EventQueue elsewhere = new EventQueue();
    private int nextFlow;

    WireHost(Device device, HostJob job) {
        List<FlowShape> shapes = new FlowCensus(
                        job.parts().stream().map(HostJob.JobPart::workload).toList(), job.hosts())
                .shapes();
        this.job = job;
        this.domain = device.createProtectionDomain();
        this.region = domain.allocate(
                Math.max(
                        LEAST_REGION_BYTES,
                        shapes.stream()
                                .mapToInt(FlowShape::maxMessageBytes)
                                .max()
                                .orElse(0)),
                Access.LOCAL_WRITE,
                Access.REMOTE_WRITE,
                Access.REMOTE_READ);
        this.completions = device.createCompletionQueue(1
                + shapes.stream()
                        .mapToInt(shape -> receiversOf(shape).size()
                                * FlowCensus.connectionsOf(shape)
                                * (sendsOf(shape) + receivesOf(shape)))
                        .sum());
    }

    void numberFlowsFrom(int flow) {
        nextFlow = flow;
    }

    @Override
    public String nameOf(int host) {
        return job.hosts().get(host).name();
    }

    @Override
    public double linkRateBps(int host) {
        return job.hosts().get(host).linkRateBps();
    }

    @Override
    public EventQueue clockOf(int host) {
        return host == job.host() ? clock : elsewhere;
    }

    @Override
    public FlowConnections open(FlowShape shape) {
        WireFlow flow = new WireFlow(nextFlow++, flows.size(), shape, job.host(), this::clockOf);
        QueuePairOptions options = QueuePairOptions.builder(completions)
                .address(addressOf(job.host()))
                .sendDepth(sendsOf(shape))
                .receiveDepth(receivesOf(shape))
                .build();
        for (int receiver : receiversOf(shape)) {
            flow.byReceiver.put(
                    receiver,
                    Stream.generate(() -> new WireQp(domain.createQueuePair(options), shape, receivesOf(shape), region))
                            .limit(FlowCensus.connectionsOf(shape))
                            .toList());
        }
        flows.add(flow);
        return flow;
    }

    /** The receivers of those of a flow's connections that have an end here. */
    private List<Integer> receiversOf(FlowShape shape) {
        return shape.to().stream()
                .filter(receiver -> receiver != shape.from() && (shape.from() == job.host() || receiver == job.host()))
                .toList();
    }

    private int sendsOf(FlowShape shape) {
        return shape.requester(shape.to().get(0)) == job.host() ? FlowCensus.depthOf(shape) : 0;
    }

    private int receivesOf(FlowShape shape) {
        return shape.common().op().tellsReceiver() && shape.from() != job.host()
                ? 2 * FlowCensus.depthOf(shape) + SPARE_RECEIVES
                : 0;
    }

    InetAddress addressOf(int host) {
        return Addresses.resolve(requireNonNull(job.hosts().get(host).address()));
    }

    /** A failure is the flow's own, and the other flows go on. */
    void connect(WireFlow flow, WireQp qp, KeyRecord peer, int pathMtuBytes) {
        HostJob.LabHost own = job.hosts().get(job.host());
        Marking marking = flow.shape.common().marking();
        PathOptions.Builder path =
                PathOptions.builder().trafficClass(TrafficClass.of(marking.dscp(), TrafficClass.NOT_ECT));
        Optional.ofNullable(marking.vlan()).ifPresent(vlan -> path.vlan(vlan.id(), vlan.priority()));
        if (marking.udpSourcePort() != 0) {
            path.udpSourcePort(marking.udpSourcePort());
        }
        try {
            qp.connect(
                    peer,
                    ConnectOptions.builder()
                            .path(path.build())
                            .pathMtu(pathMtuBytes)
                            .ackTimeout(own.timeoutCode())
                            .retries(own.retries())
                            .rnrTimer(1)
                            .initiatorDepth(Math.max(1, Math.min(QpPair.MAX_DEPTH, peer.outstandingReads())))
                            .responderResources(QpPair.MAX_DEPTH)
                            .build());
        } catch (DeviceException | IllegalArgumentException e) {
            qp.fail(String.valueOf(e.getMessage()));
        }
    }

    int pathMtuBytesTo(int peer) {
        return Math.min(
                job.hosts().get(job.host()).pathMtuBytes(),
                job.hosts().get(peer).pathMtuBytes());
    }

    @Override
    public void close() {
        CloseHelper.closeAll(domain, completions);
    }
}
