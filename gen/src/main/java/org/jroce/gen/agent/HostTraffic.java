package org.jroce.gen.agent;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.run.Simulation;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.fabric.traffic.Latencies;
import org.jroce.gen.protocol.HostJob;
import org.jroce.gen.protocol.HostReport;
import org.jroce.gen.protocol.PerftestRun;
import org.jroce.gen.protocol.QpEnd;
import org.jroce.perf.control.KeyRecord;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Completion;
import org.jroce.verbs.Device;
import org.jroce.verbs.Endpoint;

/** One host's part in one run. The workloads are the simulator's, and their clock follows the real one. */
final class HostTraffic implements AutoCloseable {
    private static final long END_CHECK_INTERVAL_NS = 100 * Time.MILLISECOND_NS;
    private static final int BATCH_COMPLETIONS = 64;

    private final Device device;
    private final HostJob job;
    private final Consumer<HostReport.Reading> readings;
    private final WireHost host;
    private final Cluster cluster;
    private final Map<Integer, WireFlow> flowsByNumber = new HashMap<>();
    private final List<PerftestPeer> perftests = new ArrayList<>();
    private final Queue<PerftestPeer> dueToStart = new ArrayDeque<>();
    private final Completion completion = new Completion();
    private long startNs = Time.NEVER;
    private boolean hasStopped;

    HostTraffic(Device device, HostJob job, Consumer<HostReport.Reading> readings) {
        this.device = device;
        this.job = job;
        this.readings = readings;
        this.host = new WireHost(device, job);
        this.cluster = new Cluster(host, Simulation.randomOfTraffic(job.seed()), () -> {});
        for (HostJob.JobPart part : job.parts()) {
            host.numberFlowsFrom(part.firstFlow());
            part.workload().start(cluster);
        }
        host.flows.forEach(flow -> flowsByNumber.put(flow.number, flow));
    }

    /** Returns what the other agents must know, and listens for the perftest clients. */
    List<QpEnd> prepare(Duration timeout) {
        for (PerftestRun run : job.perftests()) {
            try {
                perftests.add(new PerftestPeer(run, wireFlow(run.flow()), host, timeout));
            } catch (RunFailure e) {
                fail(run, e);
            }
        }
        List<QpEnd> ends = new ArrayList<>();
        forEachQp((id, qp) -> {
            KeyRecord keys = qp.keys(0);
            ends.add(new QpEnd(
                    id,
                    wireFlow(id.flow()).peerFor(id.receiver()),
                    keys.endpoint().queuePairNumber(),
                    keys.endpoint().firstPsn(),
                    keys.remoteKey(),
                    keys.address()));
        });
        return ends;
    }

    /** Connects the QPs whose other end is an agent's. */
    void connect(List<QpEnd> peers) {
        Map<QpEnd.ConnectionId, QpEnd> byId = peers.stream().collect(Collectors.toMap(QpEnd::connection, end -> end));
        Map<Integer, Boolean> isUnreachable = new HashMap<>();
        forEachQp((id, qp) -> {
            WireFlow flow = wireFlow(id.flow());
            int peer = flow.peerFor(id.receiver());
            QpEnd end = byId.get(id);
            HostJob.LabHost other = job.hosts().get(peer);
            if (other.address() == null || (end == null && !other.runsPerftest())) {
                qp.fail(other.name() + " has failed");
            } else if (isUnreachable.getOrDefault(peer, false)) {
                qp.fail(other.name() + " cannot be reached"); // Each further try would wait for ARP again.
            } else if (end != null) {
                host.connect(
                        flow,
                        qp,
                        new KeyRecord(
                                new Endpoint(host.addressOf(peer), end.qpn(), end.psn()),
                                end.rkey(),
                                end.va(),
                                QpPair.MAX_DEPTH),
                        host.pathMtuBytesTo(peer));
                isUnreachable.put(
                        peer, qp.hasFailed() && flow.shape.common().marking().vlan() == null);
            }
        });
    }

    /** @param abandoned by TCP port, why a perftest will not come. Another thread adds to it */
    void meetPerftests(Duration timeout, Map<Integer, String> abandoned) throws InterruptedException {
        long giveUpNs = System.nanoTime() + timeout.toNanos();
        for (PerftestPeer peer : perftests) {
            try {
                peer.connect(giveUpNs, () -> abandoned.get(peer.run.port()));
            } catch (RunFailure e) {
                fail(peer.run, e);
            }
        }
    }

    private void fail(PerftestRun run, RunFailure cause) {
        WireFlow flow = wireFlow(run.flow());
        String reason = String.valueOf(cause.getMessage());
        requireNonNull(flow.byReceiver.get(run.receiver())).forEach(qp -> qp.fail(reason));
        if (!flow.isRequester()) {
            cluster.finish(flowOf(flow), host.clock, reason);
        }
    }

    /** @param atNs by {@link System#nanoTime} */
    void start(long atNs) {
        startNs = atNs;
        HostJob.Timing timing = job.timing();
        host.clock.at(timing.warmupNs(), () -> {
            host.flows.forEach(WireFlow::readCounters);
            cluster.flows().forEach(flow -> flow.startMeasuring(timing.warmupNs()));
        });
        readAt(timing.intervalNs());
        List<Flow> finite = host.flows.stream()
                .filter(this::isMeasuredHere)
                .map(this::flowOf)
                .filter(flow -> !flow.label().endless())
                .toList();
        if (!finite.isEmpty() && timing.intervalNs() > END_CHECK_INTERVAL_NS) {
            readWhenEnded(finite, END_CHECK_INTERVAL_NS);
        }
        perftests.stream().filter(peer -> peer.run.responder() == job.host()).forEach(this::scheduleClient);
    }

    private void readAt(long timeNs) {
        if (timeNs < job.timing().durationNs()) {
            host.clock.at(timeNs, () -> {
                readings.accept(read(timeNs, false));
                readAt(timeNs + job.timing().intervalNs());
            });
        }
    }

    /** The run may be over then, and should not last until the next reading. */
    private void readWhenEnded(List<Flow> flows, long timeNs) {
        host.clock.at(timeNs, () -> {
            if (flows.stream().anyMatch(Flow::isRunning)) {
                readWhenEnded(flows, timeNs + END_CHECK_INTERVAL_NS);
            } else {
                readings.accept(read(timeNs, false));
            }
        });
    }

    private boolean isMeasuredHere(WireFlow wire) {
        return wire.isRequester()
                || job.hosts().get(wire.shape.requester(wire.shape.to().get(0))).runsPerftest();
    }

    /** A flow that perftest sends is started and measured at this end. */
    private void scheduleClient(PerftestPeer peer) {
        WireFlow wire = wireFlow(peer.run.flow());
        Flow flow = flowOf(wire);
        host.clock.at(flow.common().startNs(), () -> dueToStart.add(peer));
        host.clock.at(flow.common().stopNs(), () -> {
            wire.freeze();
            cluster.finish(flow, host.clock, null);
        });
        if (flow.label().plannedBytes() > 0) {
            watchForEnd(wire, flow, flow.common().startNs());
        }
    }

    /** No completion tells of a peer's WRITE or READ, so the bytes are counted each millisecond. */
    private void watchForEnd(WireFlow wire, Flow flow, long timeNs) {
        host.clock.at(timeNs, () -> {
            wire.readCounters();
            if (wire.deliveredBytes() >= flow.label().plannedBytes()) {
                cluster.finish(flow, host.clock, null);
            } else if (flow.isRunning()) {
                watchForEnd(wire, flow, timeNs + Time.MILLISECOND_NS);
            }
        });
    }

    /**
     * Posts what is due, runs the device, and handles what has completed.
     *
     * @param longestWaitNs how long it may wait for work
     */
    void step(long longestWaitNs) throws InterruptedException {
        long waitNs = Math.min(longestWaitNs, catchUp());
        for (PerftestPeer peer = dueToStart.poll(); peer != null; peer = dueToStart.poll()) {
            try {
                peer.release();
            } catch (RunFailure e) {
                fail(peer.run, e);
            }
        }
        boolean has = host.completions.poll(completion) || host.completions.await(completion, Duration.ofNanos(waitNs));

        for (int left = BATCH_COMPLETIONS; has; has = --left > 0 && host.completions.poll(completion)) {
            catchUp(); // A poll runs the engine, so time passes between two completions.
            if (!hasStopped) {
                ((WireQp) requireNonNull(completion.context())).onCompletion(completion);
            }
        }
    }

    /** Brings the workloads' clock up to the real one, and returns the time until their next event. */
    private long catchUp() {
        if (startNs == Time.NEVER || hasStopped) {
            return Time.NEVER;
        }
        long nowNs = System.nanoTime() - startNs;
        if (nowNs < 0) {
            return -nowNs;
        }
        long endNs = job.timing().durationNs();
        host.clock.runUntil(EventQueue.toPs(Math.min(nowNs, endNs)));
        if (nowNs >= endNs) {
            stop();
        }
        return Math.max(0, Math.min(endNs, host.clock.nextPs() / EventQueue.PS_PER_NS) - nowNs);
    }

    /** No further message is posted. The QPs still answer, because the other hosts may stop a little later. */
    void stop() {
        if (!hasStopped) {
            hasStopped = true;
            readings.accept(read(host.clock.nowNs(), true));
        }
    }

    boolean hasRunningFlows() {
        return host.flows.stream()
                .anyMatch(flow -> flow.isRequester() && flowOf(flow).isRunning());
    }

    private HostReport.Reading read(long timeNs, boolean isLast) {
        host.flows.forEach(WireFlow::readCounters);
        cluster.checkProgress(timeNs);
        if (isLast) {
            cluster.onRunEnded(timeNs);
        }
        List<HostReport.FlowReading> measured = new ArrayList<>();
        Map<Integer, Long> cnpsByFlow = new HashMap<>();
        for (WireFlow wire : host.flows) {
            Flow flow = flowOf(wire);
            if (isMeasuredHere(wire)) {
                boolean hasPerftestRequester = !wire.isRequester();
                FlowProgress progress = flow.progress(timeNs);
                if (hasPerftestRequester) {
                    progress = progress.withoutBacklog();
                }
                measured.add(new HostReport.FlowReading(
                        wire.number,
                        isLast && !hasPerftestRequester
                                ? progress
                                : progress.with(progress.failure(), progress.counts(), new Latencies()),
                        flow.completedMessages(),
                        flow.latencySumNs(),
                        wire.rateBps()));
            } else if (wire.count(Counter.RP_CNP_HANDLED) > 0) {
                cnpsByFlow.put(wire.number, wire.count(Counter.RP_CNP_HANDLED));
            }
        }
        return new HostReport.Reading(timeNs, isLast, measured, cnpsByFlow, device.counters());
    }

    private WireFlow wireFlow(int number) {
        return requireNonNull(flowsByNumber.get(number));
    }

    private Flow flowOf(WireFlow wire) {
        return cluster.flows().get(wire.place);
    }

    private void forEachQp(BiConsumer<QpEnd.ConnectionId, WireQp> action) {
        host.flows.forEach(flow -> flow.byReceiver.forEach((receiver, qps) -> IntStream.range(0, qps.size())
                .forEach(
                        index -> action.accept(new QpEnd.ConnectionId(flow.number, receiver, index), qps.get(index)))));
    }

    @Override
    public void close() {
        CloseHelper.closeAll(perftests);
        host.close();
    }
}
