package org.jroce.fabric.run;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.fabric.cable.Drops;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.TenantResult;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.switching.EgressQueue;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.Latencies;
import org.jroce.fabric.watch.QueueWatch;
import org.jroce.fabric.watch.Sampler;
import org.jspecify.annotations.Nullable;

/** A simulation that has stopped, from which the figures are read. */
record FinishedRun(Scenario scenario, Network network, Cluster cluster, Sampler sampler, long measuredFromNs) {
    Result result() {
        List<QueueResult> queues = sampler.queues().stream()
                .map(watch -> watch.result(measuredNs()))
                .sorted(Comparator.comparingDouble(QueueResult::meanBytes).reversed())
                .toList();
        List<LinkResult> links = sampler.links(measuredNs());
        Drops drops = new Drops();
        dropsByPlace().values().forEach(drops::addAll);
        long pauseFrames =
                network.hosts().stream().mapToLong(Host::pauseFramesSent).sum()
                        + network.ports().mapToLong(SwitchPort::pauseFramesSent).sum();
        long controlPackets = count(Counter.TX_ACKS) + count(Counter.TX_NAKS) + count(Counter.NP_CNP_SENT);
        return new Result(
                scenario.seed(),
                nowNs() / 1e3,
                measuredFromNs / 1e3,
                together("all", cluster.flows()),
                count(Counter.TX_PACKETS) - controlPackets,
                count(Counter.RETRANSMITTED_PACKETS),
                queues.stream().mapToLong(QueueResult::marks).sum(),
                count(Counter.NP_CNP_SENT),
                pauseFrames,
                drops.total(),
                drops.byLabel(),
                new Findings(this, queues, links).all(),
                cluster.flowsByTenant().entrySet().stream()
                        .map(tenant -> together(tenant.getKey(), tenant.getValue()))
                        .toList(),
                cluster.flows().stream().map(this::resultOf).toList(),
                queues,
                links);
    }

    long nowNs() {
        return network.events().nowNs();
    }

    private double measuredNs() {
        return (double) Math.max(1, nowNs() - measuredFromNs);
    }

    /** Whether the flow has had a message waiting, and delivered nothing, for the last quarter of the measured time. */
    boolean hasStalled(Flow flow) {
        return flow.stalledNs(nowNs()) > measuredNs() / 4;
    }

    long count(Counter counter) {
        return network.hosts().stream().mapToLong(host -> host.count(counter)).sum();
    }

    Stream<EgressQueue> usedQueues() {
        return sampler.queues().stream().map(QueueWatch::queue);
    }

    Map<String, Drops> dropsByPlace() {
        Map<String, Drops> places = new LinkedHashMap<>();
        usedQueues().forEach(queue -> places.put(queue.toString(), queue.meter().drops()));
        network.links()
                .forEach(direction ->
                        places.put(direction.name(), direction.wire().drops()));
        network.hosts().forEach(host -> places.put(host.name(), host.drops()));
        return places;
    }

    private FlowResult resultOf(Flow flow) {
        return new FlowResult(
                flow.name(),
                flow.common().tenant(),
                flow.label().from(),
                flow.label().to(),
                flow.common().marking().priority(),
                goodputGbps(List.of(flow)),
                flow.deliveredBytes(),
                completionUs(List.of(flow)),
                latency(List.of(flow)),
                flow.count(Counter.RP_CNP_HANDLED),
                flow.count(Counter.RETRANSMITTED_PACKETS),
                flow.count(Counter.LOCAL_ACK_TIMEOUT_ERR),
                flow.failure());
    }

    /** If there are both probes and other flows, the latency is the probes' and the fairness is the others'. */
    private TenantResult together(String name, List<Flow> flows) {
        List<Flow> probes = flows.stream().filter(flow -> flow.label().probe()).toList();
        List<Flow> others = flows.stream().filter(flow -> !flow.label().probe()).toList();

        return new TenantResult(
                name,
                flows.size(),
                (int) flows.stream().filter(flow -> flow.failure() != null).count(),
                (int) flows.stream().filter(this::hasStalled).count(),
                goodputGbps(flows),
                jainIndex(others.isEmpty() ? probes : others),
                completionUs(flows),
                latency(probes.isEmpty() ? others : probes));
    }

    private static @Nullable MessageLatency latency(List<Flow> flows) {
        return MessageLatency.of(Latencies.sumNs(flows.stream().map(Flow::latencies)));
    }

    /** Flows that ended during the warm-up are left out, unless all of them did. */
    private double goodputGbps(List<Flow> all) {
        List<Flow> later =
                all.stream().filter(flow -> flow.finishedNs() > measuredFromNs).toList();
        List<Flow> flows = later.isEmpty() ? all : later;
        long fromNs = flows.stream().mapToLong(Flow::measuredFromNs).min().orElseThrow();
        long untilNs = Math.min(
                nowNs(), flows.stream().mapToLong(Flow::finishedNs).max().orElseThrow());
        return 8.0 * flows.stream().mapToLong(Flow::measuredBytes).sum() / Math.max(1, untilNs - fromNs);
    }

    private @Nullable Double jainIndex(List<Flow> flows) {
        double[] rates =
                flows.stream().mapToDouble(flow -> goodputGbps(List.of(flow))).toArray();
        double sum = DoubleStream.of(rates).sum();
        double sumOfSquares = DoubleStream.of(rates).map(rate -> rate * rate).sum();
        return sum == 0 ? null : Math.min(1, sum * sum / rates.length / sumOfSquares);
    }

    /** Endless flows are left out. */
    private static @Nullable Double completionUs(List<Flow> all) {
        List<Flow> flows = all.stream().filter(flow -> !flow.label().endless()).toList();
        long lastNs = flows.stream().mapToLong(Flow::finishedNs).max().orElse(Time.NEVER);
        long firstNs =
                flows.stream().mapToLong(flow -> flow.common().startNs()).min().orElse(0);
        return lastNs == Time.NEVER ? null : (lastNs - firstNs) / 1e3;
    }
}
