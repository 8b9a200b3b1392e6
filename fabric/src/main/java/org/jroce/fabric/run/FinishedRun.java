package org.jroce.fabric.run;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.fabric.cable.Drops;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.switching.EgressQueue;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.SimulatedHosts;
import org.jroce.fabric.watch.QueueWatch;
import org.jroce.fabric.watch.Sampler;

/** A simulation that has stopped, from which the figures are read. */
record FinishedRun(
        Scenario scenario,
        Network network,
        Cluster cluster,
        Sampler sampler,
        SimulatedHosts hosts,
        long measuredFromNs) {
    /** Of the hosts, by name. */
    Map<String, DscpMap> dscpMaps() {
        return scenario.dscpMapsBy(scenario.topology()::nameOf);
    }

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
        long controlPackets = count(Counter.TX_ACKS)
                + count(Counter.TX_NAKS)
                + count(Counter.NP_CNP_SENT)
                + count(Counter.EXT_TX_FEEDBACK)
                + count(Counter.SR_RESENT_ACKS);
        FlowFigures flows = new FlowFigures(
                cluster.flows().stream()
                        .map(flow -> new FlowFigures.Row(flow, flow.progress(nowNs())))
                        .toList(),
                nowNs(),
                measuredFromNs,
                dscpMaps());
        SlowdownFigures slowdown = new SlowdownFigures(hosts.log(), measuredFromNs);
        CollectiveFigures collectives = new CollectiveFigures(this, queues, links);
        return new Result(
                scenario.seed(),
                nowNs() / 1e3,
                measuredFromNs / 1e3,
                scenario.idleNs() / 1e3,
                flows.total(),
                count(Counter.TX_PACKETS) - controlPackets,
                count(Counter.RETRANSMITTED_PACKETS) + count(Counter.SR_RESENT_RESPONSES),
                queues.stream().mapToLong(QueueResult::marks).sum(),
                count(Counter.NP_CNP_SENT),
                pauseFrames,
                drops.total(),
                drops.byLabel(),
                Stream.of(
                                scenario.notices(),
                                new Findings(this, queues, links).all(),
                                flows.findings(scenario.warmupNs()),
                                slowdown.findings())
                        .flatMap(List::stream)
                        .toList(),
                flows.tenants(),
                collectives.jobs(),
                collectives.collectives(),
                slowdown.overall(),
                slowdown.buckets(),
                flows.flows(),
                queues,
                links);
    }

    /** Such as "at 5 ms". A trace starts at about 2 s, beside which the digits that matter would be rounded away. */
    String when(long timeNs) {
        long idleNs = scenario.idleNs();
        return idleNs == 0 || timeNs < idleNs
                ? "at " + Units.formatTime(timeNs)
                : Units.formatTime(timeNs - idleNs) + " after the first flow's start";
    }

    long nowNs() {
        return network.events().nowNs();
    }

    private double measuredNs() {
        return (double) Math.max(1, nowNs() - measuredFromNs);
    }

    long count(Counter counter) {
        return network.hosts().stream().mapToLong(host -> host.count(counter)).sum();
    }

    Stream<EgressQueue> usedQueues() {
        return sampler.queues().stream().map(QueueWatch::queue);
    }

    /** Only the places that lost something. */
    Map<String, Drops> dropsByPlace() {
        Map<String, Drops> places = new LinkedHashMap<>();
        usedQueues().forEach(queue -> places.put(queue.toString(), queue.meter().drops()));
        network.links()
                .forEach(direction ->
                        places.put(direction.name(), direction.wire().drops()));
        network.hosts()
                .forEach(host ->
                        places.computeIfAbsent(host.name(), name -> new Drops()).addAll(host.drops()));
        places.values().removeIf(drops -> drops.total() == 0);
        return places;
    }
}
