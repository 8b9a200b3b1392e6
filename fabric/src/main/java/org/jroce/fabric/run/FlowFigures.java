package org.jroce.fabric.run;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.result.TenantResult;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.fabric.traffic.Latencies;
import org.jroce.report.Cells;
import org.jspecify.annotations.Nullable;

/**
 * Works out the results of flows and tenants, and what there is to say about them, for a simulated or a real run.
 *
 * @param endNs when the run ended
 * @param measuredFromNs when its warm-up did
 * @param dscpMaps of the hosts, by name
 */
public record FlowFigures(List<Row> rows, long endNs, long measuredFromNs, Map<String, DscpMap> dscpMaps) {
    /** A flow, and how far it got. */
    public record Row(Flow flow, FlowProgress progress) {}

    public TenantResult total() {
        return together("all", rows);
    }

    /** In the order of the scenario. */
    public List<TenantResult> tenants() {
        return rows.stream()
                .collect(Collectors.groupingBy(
                        row -> row.flow.common().tenant(), LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(tenant -> together(tenant.getKey(), tenant.getValue()))
                .toList();
    }

    public List<FlowResult> flows() {
        return rows.stream().map(this::resultOf).toList();
    }

    /** Whether the flow has had a message waiting, and delivered nothing, for the last quarter of the measured time. */
    private boolean hasStalled(Row row) {
        return row.progress.backlog().stalledNs() > Math.max(1, endNs - measuredFromNs) / 4.0;
    }

    private FlowResult resultOf(Row row) {
        Flow flow = row.flow;
        FlowProgress.TransportCounts counts = row.progress.counts();
        return new FlowResult(
                flow.name(),
                flow.common().tenant(),
                flow.label().from(),
                flow.label().to(),
                flow.common()
                        .marking()
                        .priority(dscpMaps.getOrDefault(flow.label().from(), DscpMap.DEFAULT)),
                goodputGbps(List.of(row)),
                row.progress.deliveredBytes(),
                completionUs(List.of(row)),
                latency(List.of(row)),
                counts.cnps(),
                counts.retransmittedPackets(),
                counts.timeouts(),
                row.progress.failure());
    }

    /** If there are both probes and other flows, the latency is the probes' and the fairness is the others'. */
    private TenantResult together(String name, List<Row> some) {
        List<Row> probes = some.stream().filter(row -> row.flow.label().probe()).toList();
        List<Row> others =
                some.stream().filter(row -> !row.flow.label().probe()).toList();
        return new TenantResult(
                name,
                some.size(),
                (int) some.stream()
                        .filter(row -> row.progress.failure() != null)
                        .count(),
                (int) some.stream().filter(this::hasStalled).count(),
                goodputGbps(some),
                jainIndex(others.isEmpty() ? probes : others),
                completionUs(some),
                latency(probes.isEmpty() ? others : probes));
    }

    private static @Nullable MessageLatency latency(List<Row> some) {
        return Latencies.summaryOf(some.stream().map(row -> row.progress.latencies()));
    }

    /** Flows that ended during the warm-up are left out, unless all of them did. */
    private double goodputGbps(List<Row> some) {
        List<FlowProgress> all = some.stream().map(Row::progress).toList();
        List<FlowProgress> later =
                all.stream().filter(flow -> flow.finishedNs() > measuredFromNs).toList();
        List<FlowProgress> flows = later.isEmpty() ? all : later;
        long fromNs =
                flows.stream().mapToLong(FlowProgress::measuredFromNs).min().orElseThrow();
        long untilNs = Math.min(
                endNs, flows.stream().mapToLong(FlowProgress::finishedNs).max().orElseThrow());
        return 8.0 * flows.stream().mapToLong(FlowProgress::measuredBytes).sum() / Math.max(1, untilNs - fromNs);
    }

    private @Nullable Double jainIndex(List<Row> some) {
        double[] rates =
                some.stream().mapToDouble(row -> goodputGbps(List.of(row))).toArray();
        double sum = DoubleStream.of(rates).sum();
        double sumOfSquares = DoubleStream.of(rates).map(rate -> rate * rate).sum();
        return sum == 0 ? null : Math.min(1, sum * sum / rates.length / sumOfSquares);
    }

    /** Endless flows are left out. */
    private static @Nullable Double completionUs(List<Row> some) {
        List<Row> finite =
                some.stream().filter(row -> !row.flow.label().endless()).toList();
        long lastNs = finite.stream()
                .mapToLong(row -> row.progress.finishedNs())
                .max()
                .orElse(Time.NEVER);
        long firstNs = finite.stream()
                .mapToLong(row -> row.flow.common().startNs())
                .min()
                .orElse(0);
        return lastNs == Time.NEVER ? null : (lastNs - firstNs) / 1e3;
    }

    /** @param warmupNs the warm-up that the scenario asked for */
    public List<SimFinding> findings(long warmupNs) {
        return Stream.of(
                        finding(
                                "failed_flows",
                                row -> row.progress.failure() != null,
                                row -> " failed, such as " + row.flow.name() + ": "
                                        + StringUtils.stripEnd(row.progress.failure(), ".")),
                        finding(
                                "stalled_flows",
                                this::hasStalled,
                                row -> " had stalled by the end, such as " + row.flow.name() + ", for "
                                        + Units.formatTime(
                                                row.progress.backlog().stalledNs())
                                        + " or more. Its waiting messages count in the latency with their age"),
                        finding(
                                "unfinished_flows",
                                row -> !row.flow.label().endless() && !row.progress.hasEnded(),
                                row -> " had not finished after " + Units.formatTime(endNs) + ", such as "
                                        + row.flow.name()),
                        finding(
                                "overload",
                                row -> row.progress.backlog().turnedAway() > 0,
                                row -> " had too many messages under way, and left some out: "
                                        + row.progress.backlog().turnedAway() + " of " + row.flow.name()),
                        Optional.of(new SimFinding(
                                        "warmup",
                                        "The traffic ended during the warm-up, so the figures cover all of it.",
                                        List.of()))
                                .filter(finding -> measuredFromNs != warmupNs))
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<SimFinding> finding(String kind, Predicate<Row> applies, Function<Row, String> describeExample) {
        List<Row> some = rows.stream().filter(applies).toList();
        String noun = some.stream().allMatch(row -> row.flow.label().trace()) ? "sender" : "flow";
        return some.stream()
                .findFirst()
                .map(example -> new SimFinding(
                        kind,
                        Cells.count(some.size(), noun) + describeExample.apply(example) + ".",
                        List.of(example.flow.name())));
    }
}
