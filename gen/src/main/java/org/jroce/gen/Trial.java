package org.jroce.gen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.core.wire.PathMtu;
import org.jroce.fabric.result.HostResult;
import org.jroce.fabric.run.FlowFigures;
import org.jroce.fabric.run.Simulation;
import org.jroce.fabric.traffic.FlowShape;
import org.jroce.fabric.traffic.Workload;
import org.jroce.gen.plan.LabPlan;
import org.jroce.gen.protocol.FlowCensus;
import org.jroce.gen.protocol.HostJob;
import org.jroce.gen.protocol.HostReport;
import org.jroce.gen.protocol.Order;
import org.jroce.gen.protocol.QpEnd;
import org.jroce.perf.plan.RunLength;
import org.jspecify.annotations.Nullable;

/** One run of some traffic in a lab: it sets the hosts up, starts them together, and follows them to the end. */
final class Trial {
    /** From the order to start until the start, besides the way to the farthest host. */
    private static final long LEAD_NS = 200 * Time.MILLISECOND_NS;

    /** After Ctrl-C the process has four seconds left in all. */
    private static final long INTERRUPTED_WAIT_NS = 1500 * Time.MILLISECOND_NS;

    private static final long CHECK_INTERVAL_NS = 50 * Time.MILLISECOND_NS;

    private final Lab lab;
    private final LabPlan plan;
    private final FlowCensus census;
    private final FlowBoard board;
    private final HostJob.Timing timing;
    private final List<PerftestFlow> perftests = new ArrayList<>();
    private List<HostJob.LabHost> hosts = List.of();
    private long startNs;
    private long checkedNs;
    private boolean wasInterrupted;

    /** @param traffic the plan's own, or the same at another rate */
    Trial(Lab lab, LabPlan plan, List<Workload> traffic, long intervalNs) {
        this.lab = lab;
        this.plan = plan;
        this.census = new FlowCensus(traffic, plan.labHosts());
        this.board = new FlowBoard(census, lab.hosts);
        this.timing = new HostJob.Timing(
                plan.durationNs() == 0 ? Time.NEVER : plan.durationNs(),
                plan.scenario().warmupNs(),
                intervalNs);
    }

    /** Ctrl-C during the traffic only ends it early. */
    TrialFigures run(int firstPort, RunLog log, String label) throws InterruptedException {
        open();
        connect(firstPort);
        boolean canRun = board.rows().stream().anyMatch(row -> row.progress().failure() == null);
        if (canRun) {
            runTraffic(log, label);
        }
        long endNs = canRun ? endNs() : 0;
        for (PerftestFlow flow :
                perftests.stream().filter(PerftestFlow::isBetweenPerftests).toList()) {
            flow.progress(endNs)
                    .ifPresentOrElse(
                            progress -> board.set(flow.run.flow(), progress),
                            () -> board.fail(
                                    flow.run.flow(),
                                    "it was not measured, because perftest had"
                                            + " printed no figures by the end of the run"));
        }
        List<HostResult> results = lab.hosts.stream()
                .map(host -> new HostResult(
                        host.plan.name(),
                        addressOf(host),
                        host.plan.kind(),
                        host.failure(),
                        board.countersOf(host.number)))
                .toList();
        TrialFigures figures =
                new TrialFigures(plan, board.rows(), endNs, results, canRun ? log.plots() : List.of(), wasInterrupted);
        lab.working(PerftestHost.class).forEach(PerftestHost::killAll);
        lab.agents().forEach(agent -> agent.tell(new Order.Finish()));
        return figures;
    }

    private void runTraffic(RunLog log, String label) throws InterruptedException {
        startNs = System.nanoTime()
                + LEAD_NS
                + lab.agents().stream().mapToLong(AgentHost::roundTripNs).max().orElse(0);
        lab.agents().forEach(agent -> agent.tell(new Order.Start(agent.onItsClock(startNs))));
        log.begin(label, census.flows(), startNs, timing.intervalNs());
        try {
            lab.runUntil(() -> follow(log) && isOver(), Time.NEVER);
            stop(log, lab.timeoutNs);
        } catch (InterruptedException e) {
            wasInterrupted = true;
            stop(log, INTERRUPTED_WAIT_NS);
        }
    }

    private @Nullable String addressOf(RemoteHost host) {
        return Optional.ofNullable(hosts.get(host.number).address()).orElse(host.plan.address());
    }

    private void open() throws InterruptedException {
        // Agents that poll would starve each other, and the switch of a network on this machine.
        boolean isCrowded =
                lab.agents().stream().filter(AgentHost::sharesThisMachine).count()
                        > Runtime.getRuntime().availableProcessors();
        Map<Integer, HostReport.DeviceOpened> opened = lab.ask(
                agent -> new Order.Open(Stream.concat(
                                plan.nicFlags(agent.number).stream(),
                                Stream.of("--events")
                                        .filter(flag -> isCrowded
                                                && agent.sharesThisMachine()
                                                && !agent.plan.flags().contains(flag)))
                        .toList()),
                HostReport.DeviceOpened.class);
        Map<String, RemoteHost> byAddress = new HashMap<>();
        List<HostJob.LabHost> known = new ArrayList<>();
        for (RemoteHost host : lab.hosts) {
            HostReport.DeviceOpened nic = opened.get(host.number);
            String address = nic == null ? host.plan.address() : nic.address();
            RemoteHost twin = address == null ? null : byAddress.putIfAbsent(address, host);
            if (twin != null) {
                host.fail("it has the address " + address + ", as " + twin.plan.name()
                        + " does. Give it an address or a device");
            }
            known.add(plan.labHost(
                    host.number, host.works() ? address : null, nic == null ? PathMtu.MAX_BYTES : nic.pathMtuBytes()));
        }
        hosts = known;
    }

    private void connect(int firstPort) throws InterruptedException {
        List<Set<HostJob.JobPart>> parts = Stream.<Set<HostJob.JobPart>>generate(LinkedHashSet::new)
                .limit(hosts.size())
                .toList();
        for (int flow = 0; flow < census.shapes().size(); flow++) {
            FlowShape shape = census.shapes().get(flow);
            RemoteHost sender = lab.hosts.get(shape.from());
            if (shape.connectsPerMessage()) {
                // Each takes its random numbers after those before it, so every host must start them all.
                HostJob.JobPart arrivals = census.partOf(flow);
                parts.forEach(own -> own.add(arrivals));
            }
            for (int host : FlowCensus.hostsOf(shape)) {
                RemoteHost receiver = lab.hosts.get(host);
                parts.get(host).add(census.partOf(flow));
                if (host != shape.from()
                        && sender.works()
                        && receiver.works()
                        && (sender.plan.runsPerftest() || receiver.plan.runsPerftest())) {
                    perftests.add(new PerftestFlow(flow, host, census, firstPort + perftests.size(), plan, lab));
                }
            }
        }
        Map<Integer, List<QpEnd>> endsByPeer = lab
                .ask(
                        agent -> new Order.Prepare(new HostJob(
                                agent.number,
                                hosts,
                                List.copyOf(parts.get(agent.number)),
                                perftests.stream()
                                        .filter(flow -> flow.meets(agent))
                                        .map(flow -> flow.run)
                                        .toList(),
                                timing,
                                plan.scenario().seed())),
                        HostReport.Prepared.class)
                .values()
                .stream()
                .flatMap(prepared -> prepared.ends().stream())
                .collect(Collectors.groupingBy(QpEnd::forHost));
        perftests.forEach(flow -> flow.prepare(hosts));
        lab.meanwhile(() -> perftests.forEach(PerftestFlow::abandonIfFailed));
        lab.ask(
                agent -> new Order.Connect(endsByPeer.getOrDefault(agent.number, List.of())),
                HostReport.Connected.class);
        lab.meanwhile(() -> {});
        lab.runUntil(() -> perftests.stream().allMatch(PerftestFlow::isReady), lab.timeoutNs);
        notePerftestFailures();
    }

    /** Takes in what has come, and returns whether it is time to look at all the flows again. */
    private boolean follow(RunLog log) {
        lab.hosts.forEach(log::note);
        for (RemoteHost host : lab.hosts) {
            if (host instanceof AgentHost agent) {
                for (Optional<HostReport.Reading> next = agent.next(HostReport.Reading.class);
                        next.isPresent();
                        next = agent.next(HostReport.Reading.class)) {
                    board.take(agent.number, next.get());
                    log.take(agent.plan.name(), next.get());
                }
            }
        }
        long nowNs = nowNs();
        perftests.stream()
                .filter(flow -> flow.isBetweenPerftests()
                        && nowNs >= flow.run.shape().common().startNs()
                        && nowNs < timing.durationNs()
                        && !wasInterrupted)
                .forEach(flow -> flow.startClient(hosts));
        perftests.stream()
                .filter(flow -> nowNs >= plan.endOf(flow.run.shape().common()))
                .forEach(PerftestFlow::stopClient);
        boolean isDue = nowNs - checkedNs >= CHECK_INTERVAL_NS;
        checkedNs = isDue ? nowNs : checkedNs;
        return isDue;
    }

    /** A perftest that ends after its time has been killed, which is no fault. */
    private void notePerftestFailures() {
        for (PerftestFlow flow : perftests) {
            flow.progress(nowNs()).ifPresent(progress -> board.set(flow.run.flow(), progress));
            if (startNs == 0
                    || flow.isBetweenPerftests()
                    || nowNs() < plan.endOf(flow.run.shape().common())) {
                flow.failure().ifPresent(reason -> board.fail(flow.run.flow(), reason));
            }
        }
    }

    /** The rules are the simulator's. */
    private boolean isOver() {
        notePerftestFailures();
        List<FlowFigures.Row> running =
                board.rows().stream().filter(row -> !row.progress().hasEnded()).toList();
        if (plan.durationNs() > 0
                && census.flows().stream().anyMatch(flow -> flow.label().endless())) {
            return running.isEmpty() || nowNs() >= plan.durationNs();
        }
        List<FlowFigures.Row> finite =
                running.stream().filter(row -> !row.flow().label().endless()).toList();
        return finite.isEmpty()
                || (plan.durationNs() > 0
                        ? nowNs() >= plan.durationNs()
                        : finite.stream()
                                .anyMatch(row -> row.progress().backlog().stalledNs() > Simulation.GIVE_UP_NS));
    }

    private void stop(RunLog log, long limitNs) throws InterruptedException {
        boolean isEarly = nowNs() < timing.durationNs();
        if (isEarly) {
            lab.agents().forEach(agent -> agent.tell(new Order.Stop()));
        }
        // A timed perftest prints its table only at its own end, which comes as much later as it was slow to start.
        lab.runUntil(
                () -> {
                    follow(log);
                    return lab.agents().stream().allMatch(agent -> board.hasLastReading(agent.number))
                            && (isEarly
                                    || perftests.stream()
                                            .noneMatch(flow -> flow.isBetweenPerftests()
                                                    && flow.run.length().limit() == RunLength.Limit.TIMED
                                                    && flow.isClientRunning()));
                },
                limitNs);
        lab.agents().stream()
                .filter(agent -> !board.hasLastReading(agent.number))
                .forEach(agent -> agent.fail("it did not report its last figures"));
        notePerftestFailures();
    }

    private long endNs() {
        long lastFinishNs = board.rows().stream()
                .mapToLong(row -> row.progress().finishedNs())
                .max()
                .orElseThrow();
        long stoppedNs = lab.agents().isEmpty() ? Math.min(nowNs(), timing.durationNs()) : board.latestNs();
        return Math.max(1, lastFinishNs == Time.NEVER ? stoppedNs : lastFinishNs);
    }

    private long nowNs() {
        return System.nanoTime() - startNs;
    }
}
