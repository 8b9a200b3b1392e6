package org.jroce.fabric.run;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;
import java.util.function.IntSupplier;
import org.jroce.core.units.Time;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.clock.Timeline;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.network.FaultScheduler;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.scenario.Nodes;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.IdealTimes;
import org.jroce.fabric.traffic.SimulatedHosts;
import org.jroce.fabric.traffic.Workload;
import org.jroce.fabric.watch.Sampler;

/** One scenario, run in virtual time. The same scenario gives the same result, on any number of threads. */
public final class Simulation {
    /** A run with no duration is given up when a flow that it waits for has stalled for this long. */
    public static final long GIVE_UP_NS = 10 * Time.SECOND_NS;

    /** How many turns of the nodes run between two checks of the progress and for an interrupt. */
    private static final int TURNS_AT_A_TIME = 10_000;

    /** In real time. Adding up the progress of thousands of flows more often would slow the run. */
    private static final long REPORT_INTERVAL_NS = 50 * Time.MILLISECOND_NS;

    private final Scenario scenario;
    private final Network network;
    private final EventQueue events;
    private final Cluster cluster;
    private final Sampler sampler;
    private final SimulatedHosts hosts;
    private final boolean outlastsFlows;
    private final long idleNs;
    private long measuredFromNs;
    private long nextReportNs = System.nanoTime();

    public Simulation(Scenario scenario) {
        List<SplittableRandom> randoms = randomsOf(scenario.seed());
        this.scenario = scenario;
        this.idleNs = scenario.idleNs();
        this.network = new Network(scenario, randoms.get(0));
        this.events = network.events();
        this.outlastsFlows =
                scenario.durationNs() > 0 && scenario.traffic().stream().anyMatch(Workload::isEndless);
        this.hosts = new SimulatedHosts(
                network.nicsByHost(),
                scenario.topology().servers(),
                events,
                new IdealTimes(scenario.topology(), scenario.hosts()));
        this.cluster = new Cluster(hosts, randoms.get(1), outlastsFlows ? () -> {} : network.timeline()::end);
        cluster.skipIdleTime(idleNs);
        FaultScheduler.schedule(scenario, network, randoms.get(2));
        scenario.traffic().forEach(workload -> workload.start(cluster));
        this.sampler = new Sampler(scenario, network, cluster);
    }

    /** The traffic's numbers. Real hosts use them too, and so draw the same arrivals. */
    public static SplittableRandom randomOfTraffic(long seed) {
        return randomsOf(seed).get(1);
    }

    /** Those of the network, the traffic and the faults. */
    private static List<SplittableRandom> randomsOf(long seed) {
        SplittableRandom root = new SplittableRandom(seed);
        return List.of(root.split(), root.split(), root.split());
    }

    /** Call this before the run. The caller closes the capture. */
    public Capture tap(Capture.Request request) {
        Entry place = Entry.emptyMapping("--pcap-link", String.join(",", request.link()));
        List<Integer> cables = request.link().isEmpty()
                ? List.of(scenario.topology().ends().get(firstReceiver()).get(0).cable())
                : new Nodes(scenario.topology()).cables(place, request.link());
        List<Wire> wires = cables.stream()
                .flatMap(cable -> network.wiresOf(cable).stream())
                .toList();
        Capture capture = new Capture(wires, request);
        wires.forEach(wire -> wire.tap(capture));
        return capture;
    }

    private int firstReceiver() {
        Flow.Label first = cluster.flows().get(0).label();
        List<String> names = scenario.topology().names();
        return names.indexOf(names.contains(first.to()) ? first.to() : first.from());
    }

    /** On the caller's thread alone. */
    public SimOutcome run(DoubleConsumer progress) throws InterruptedException {
        return run(() -> 1, progress);
    }

    /**
     * @param threads is asked now and then how many threads it may use, the caller's included
     * @param progress is called now and then with the share that is done
     */
    public SimOutcome run(IntSupplier threads, DoubleConsumer progress) throws InterruptedException {
        try (Timeline timeline = network.timeline()) {
            runToTheEnd(() -> {
                timeline.useThreads(threads.getAsInt());
                progress.accept(shareDone());
            });
            progress.accept(1);
            cluster.onRunEnded(events.nowNs());
        } finally {
            cluster.closeFiles();
        }
        hosts.log().onRunEnded(events.nowNs());
        Result result = new FinishedRun(scenario, network, cluster, sampler, hosts, measuredFromNs).result();
        return new SimOutcome(result, scenario.topology(), sampler.plots(), List.of(), hosts.log());
    }

    private void runToTheEnd(Runnable nowAndThen) throws InterruptedException {
        long endNs = scenario.durationNs() > 0 ? scenario.durationNs() : Values.MAX_TIME_NS;
        while (events.nowNs() < endNs && !(cluster.checkProgress(events.nowNs()) && shouldGiveUp())) {
            boolean warming = measuredFromNs < scenario.warmupNs();
            long nextNs = Math.min(Math.min(endNs, sampler.nextStepNs()), warming ? scenario.warmupNs() : endNs);
            runUntil(nextNs, nowAndThen);
            if (network.timeline().hasEnded()) {
                break;
            }
            if (nextNs == sampler.nextStepNs()) {
                sampler.step();
            }
            if (warming && nextNs == scenario.warmupNs()) {
                measuredFromNs = nextNs;
                sampler.startMeasuring();
                cluster.flows().forEach(flow -> flow.startMeasuring(nextNs));
                hosts.collectives().forEach(log -> log.startMeasuring(nextNs));
            }
        }
    }

    private void runUntil(long untilNs, Runnable nowAndThen) throws InterruptedException {
        do {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (System.nanoTime() - nextReportNs >= 0) {
                nowAndThen.run();
                nextReportNs = System.nanoTime() + REPORT_INTERVAL_NS;
            }
        } while (!network.timeline().runUntil(EventQueue.toPs(untilNs), TURNS_AT_A_TIME));
    }

    private double shareDone() {
        double shareOfTime = scenario.durationNs() == 0
                ? 0
                : (double) Math.max(0, events.nowNs() - idleNs) / (scenario.durationNs() - idleNs);
        return outlastsFlows ? shareOfTime : Math.max(shareOfTime, cluster.shareDone(events.nowNs()));
    }

    private boolean shouldGiveUp() {
        return scenario.durationNs() == 0
                && events.nowNs() > GIVE_UP_NS
                && cluster.flows().stream()
                        .anyMatch(flow -> !flow.label().endless() && flow.stalledNs(events.nowNs()) > GIVE_UP_NS);
    }
}
