package org.jroce.gen;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.fabric.run.FlowFigures;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.gen.protocol.FlowCensus;
import org.jroce.gen.protocol.HostReport;

/** The latest figures of every flow and host of one run. What a host has reported stays when it fails. */
final class FlowBoard {
    private final FlowCensus census;
    private final List<RemoteHost> hosts;
    private final FlowProgress[] progress;
    private final long[] cnpsAtResponder;
    private final Map<Integer, String> failures = new HashMap<>();
    private final Map<Integer, HostReport.Reading> latest = new HashMap<>();

    FlowBoard(FlowCensus census, List<RemoteHost> hosts) {
        this.census = census;
        this.hosts = hosts;
        this.progress = census.shapes().stream()
                .map(shape -> FlowProgress.ofBytes(0, 0, shape.common().startNs(), Time.NEVER))
                .toArray(FlowProgress[]::new);
        this.cnpsAtResponder = new long[progress.length];
    }

    void take(int host, HostReport.Reading reading) {
        latest.put(host, reading);
        reading.flows().forEach(flow -> progress[flow.flow()] = flow.progress());
        reading.cnpsByFlow().forEach((flow, cnps) -> cnpsAtResponder[flow] = cnps);
    }

    void set(int flow, FlowProgress measured) {
        progress[flow] = measured;
    }

    /** A flow that has finished by then keeps its result. */
    void fail(int flow, String reason) {
        failures.putIfAbsent(flow, reason);
    }

    boolean hasLastReading(int host) {
        return latest.containsKey(host) && latest.get(host).isLast();
    }

    long latestNs() {
        return latest.values().stream()
                .mapToLong(HostReport.Reading::timeNs)
                .max()
                .orElse(0);
    }

    /** A ring waits for ever for a rank that has failed, so then all its flows have. */
    List<FlowFigures.Row> rows() {
        Map<Integer, String> brokenParts = new HashMap<>();
        IntStream.range(0, progress.length)
                .forEach(flow -> failureOf(flow)
                        .ifPresent(reason ->
                                brokenParts.putIfAbsent(census.partOf(flow).firstFlow(), "its ring broke: " + reason)));
        return IntStream.range(0, progress.length)
                .mapToObj(flow -> {
                    FlowProgress own = progress[flow];
                    FlowProgress.TransportCounts counts = own.counts();
                    String failure = failureOf(flow)
                            .orElse(
                                    own.hasEnded()
                                            ? null
                                            : brokenParts.get(
                                                    census.partOf(flow).firstFlow()));
                    return new FlowFigures.Row(
                            census.flows().get(flow),
                            own.with(
                                    failure,
                                    new FlowProgress.TransportCounts(
                                            counts.cnps() + cnpsAtResponder[flow],
                                            counts.retransmittedPackets(),
                                            counts.timeouts()),
                                    own.latencies()));
                })
                .toList();
    }

    /** A host's failure says more than the timeouts that it causes at its peers. */
    private Optional<String> failureOf(int flow) {
        if (progress[flow].finishedNs() != Time.NEVER) {
            return Optional.empty();
        }
        return FlowCensus.hostsOf(census.shapes().get(flow)).stream()
                .map(hosts::get)
                .filter(host -> !host.works() && !hasLastReading(host.number))
                .findFirst()
                .map(host -> host.plan.name() + " has failed")
                .or(() -> Optional.ofNullable(failures.get(flow)))
                .or(() -> Optional.ofNullable(progress[flow].failure()));
    }

    Map<String, Long> countersOf(int host) {
        Map<String, Long> counters =
                new LinkedHashMap<>(latest.containsKey(host) ? latest.get(host).counters() : Map.of());
        counters.values().removeIf(count -> count == 0);
        return counters;
    }
}
