package org.jroce.fabric.watch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.cc.Algorithm;
import org.jroce.core.units.Time;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.FlowNames;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.topology.Topology;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jroce.report.Plot;

/** Samples the network in steps. Whenever its series are full, it doubles the step. */
public final class Sampler {
    /** A reader cannot tell more lines apart in one plot. */
    private static final int MAX_LINES = 10;

    private static final int WATCHED_FLOWS = 64;

    /** A line that is this many times lower than the highest would lie on the axis, and is left out. */
    private static final double INVISIBLE = 1000;

    /** With more ports than this, sampling takes much of the run time, so the first step is longer. */
    private static final int MANY_PORTS = 256;

    private final String controlTitle;
    private final Network network;
    private final Topology topology;
    private final List<SwitchPort> ports;
    private final int[] watchedPriorities;
    private final List<QueueWatch> queues = new ArrayList<>();
    private final List<LinkWatch> links;
    private final List<FlowWatch> flows;
    private final List<FlowWatch> tenants;

    private final DeadlockWatch deadlocks;
    private final long startNs;
    private long stepNs;
    private int steps;

    public Sampler(Scenario scenario, Network network, Cluster cluster) {
        Map<String, List<Flow>> flowsByTenant = cluster.flowsByTenant();
        FlowNames<Flow> names = new FlowNames<>(cluster.flows(), Flow::name);
        this.controlTitle = controlTitleOf(scenario);
        this.network = network;
        this.topology = scenario.topology();
        this.ports = network.ports().toList();
        this.watchedPriorities = new int[ports.size()];
        int lossless = IntStream.concat(
                        ports.stream().mapToInt(port -> port.settings().losslessPriorities()),
                        scenario.hosts().stream().mapToInt(HostSettings::pfcPriorities))
                .reduce(0, (some, more) -> some | more);
        this.links = network.links().stream()
                .map(direction -> new LinkWatch(direction, lossless))
                .toList();
        this.tenants = flowsByTenant.entrySet().stream()
                .limit(MAX_LINES)
                .map(tenant -> new FlowWatch(tenant.getKey(), tenant.getValue()))
                .toList();
        this.flows = IntStream.range(0, WATCHED_FLOWS) // Each tenant's first flow, then each one's second, and so on.
                .boxed()
                .flatMap(place -> flowsByTenant.values().stream()
                        .flatMap(own -> own.stream().skip(place).limit(1)))
                .limit(WATCHED_FLOWS)
                .map(flow -> new FlowWatch(names.of(flow), List.of(flow)))
                .toList();

        this.startNs = scenario.idleNs();
        this.stepNs = (ports.size() > MANY_PORTS ? 4 : 1) * Time.MICROSECOND_NS;
        this.deadlocks = new DeadlockWatch(network, topology);
    }

    public long nextStepNs() {
        return startNs + (steps + 1) * stepNs;
    }

    /** The clock must be at {@link #nextStepNs}. */
    public void step() {
        queues().forEach(queue -> queue.onStep(steps));
        if (network.hasPaused()) {
            links.forEach(link -> link.onStep(steps, stepNs));
            deadlocks.check(queues);
        }
        flows.forEach(flow -> flow.onStep(steps, stepNs));
        tenants.forEach(tenant -> tenant.onStep(steps, stepNs));
        if (++steps == Series.MAX_STEPS) {
            queues.forEach(queue -> queue.peaksKb.halve());
            links.forEach(link -> link.pausedPercent.halve());
            Stream.concat(flows.stream(), tenants.stream())
                    .flatMap(flow -> Stream.of(flow.goodputGbps, flow.rateGbps, flow.alpha))
                    .forEach(Series::halve);
            steps /= 2;
            stepNs *= 2;
        }
    }

    public void startMeasuring() {
        queues().forEach(QueueWatch::startMeasuring);
        links.forEach(LinkWatch::startMeasuring);
    }

    /** Returns the queues that have been used so far. */
    public List<QueueWatch> queues() {
        for (int i = 0; i < ports.size(); i++) {
            SwitchPort port = ports.get(i);
            for (int fresh = port.usedPriorities() & ~watchedPriorities[i]; fresh != 0; fresh &= fresh - 1) {
                queues.add(new QueueWatch(port.queue(Integer.numberOfTrailingZeros(fresh)), network.events()));
            }
            watchedPriorities[i] = port.usedPriorities();
        }
        return queues;
    }

    public List<LinkResult> links(double measuredNs) {
        return links.stream().map(link -> link.result(topology, measuredNs)).toList();
    }

    public DeadlockWatch deadlocks() {
        return deadlocks;
    }

    /** The algorithm of all hosts that have one. */
    private static String controlTitleOf(Scenario scenario) {
        List<String> titles = scenario.hosts().stream()
                .map(HostSettings::algorithm)
                .filter(algorithm -> !algorithm.equals(Algorithm.NONE))
                .map(Algorithm::title)
                .distinct()
                .toList();
        return titles.size() > 1
                ? "Congestion control"
                : titles.stream().findFirst().orElse("DCQCN");
    }

    /** The report knows each plot by its place in this list. */
    public List<Plot> plots() {
        boolean few = flows.size() <= MAX_LINES;
        String goodput = few ? "Goodput" : "Goodput by tenant";
        String which = few ? "" : ", of some flows";
        List<FlowWatch> cut = few
                ? flows
                : flows.stream()
                        .sorted(Comparator.comparingLong(FlowWatch::cnps).reversed())
                        .limit(MAX_LINES)
                        .toList();
        return List.of(
                plot(goodput, "Gb/s", (few ? flows : tenants).stream().map(flow -> flow.goodputGbps)),
                plot(controlTitle + "'s rate" + which, "Gb/s", cut.stream().map(flow -> flow.rateGbps)),
                plot(controlTitle + "'s alpha" + which, "", cut.stream().map(flow -> flow.alpha)),
                plot(
                        "Queues, at their peak in each step",
                        "KB",
                        largest(queues.stream().map(queue -> queue.peaksKb))),
                plot("Paused links", "% of the time", largest(links.stream().map(link -> link.pausedPercent))));
    }

    private Stream<Series> largest(Stream<Series> all) {
        List<Map.Entry<Series, Double>> sums = all.map(each -> Map.entry(each, each.sum(steps)))
                .sorted(Map.Entry.<Series, Double>comparingByValue().reversed())
                .limit(MAX_LINES)
                .toList();
        return sums.stream()
                .filter(sum -> sum.getValue() > sums.get(0).getValue() / INVISIBLE)
                .map(Map.Entry::getKey);
    }

    private Plot plot(String title, String unit, Stream<Series> chosen) {
        List<Plot.Line> lines = chosen.map(series -> series.toLine(steps)).toList();
        boolean isEmpty = lines.stream().flatMap(each -> each.values().stream()).allMatch(value -> value.isNaN());
        return new Plot(title, unit, startNs / 1e3, stepNs / 1e3, isEmpty ? List.of() : lines);
    }
}
