package org.jroce.fabric.report;

import static org.jroce.report.Table.column;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.TenantResult;
import org.jroce.fabric.study.StudyResult;
import org.jroce.fabric.study.Sweep;
import org.jroce.fabric.study.Variant;
import org.jroce.report.Cells;
import org.jroce.report.Table;
import org.jspecify.annotations.Nullable;

/** The columns of each table. */
public final class Tables {
    private Tables() {}

    public static String totals(Result result) {
        return Cells.time(result.simulatedUs()) + " simulated"
                + (result.warmupUs() > 0 ? ", " + Cells.time(result.warmupUs()) + " of it warm-up" : "")
                + ". Data packets " + Cells.count(result.dataPackets()) + ", resent "
                + Cells.count(result.retransmittedPackets())
                + ", marks " + Cells.count(result.marks()) + ", CNPs " + Cells.count(result.cnps()) + ", pause frames "
                + Cells.count(result.pauseFrames()) + ", drops " + Cells.count(result.drops()) + ".";
    }

    public static Table tenants(Result result, int maxRows) {
        return Table.of(
                result.tenants(),
                maxRows,
                1,
                List.of(
                        column("tenant", TenantResult::name),
                        column(
                                "flows",
                                tenant -> Cells.count(tenant.flows())
                                        + (tenant.failedFlows() > 0 ? " (" + tenant.failedFlows() + " failed)" : "")
                                        + (tenant.stalledFlows() > 0
                                                ? " (" + tenant.stalledFlows() + " stalled)"
                                                : "")),
                        column("goodput", tenant -> Cells.rate(tenant.goodputGbps())),
                        column("fairness", tenant -> Cells.index(tenant.flows() > 1 ? tenant.jainIndex() : null)),
                        column("done in", tenant -> Cells.time(tenant.completionUs())),
                        column("latency p50", tenant -> latency(tenant.latency(), MessageLatency::p50Us)),
                        column("p99", tenant -> latency(tenant.latency(), MessageLatency::p99Us)),
                        column("p99.9", tenant -> latency(tenant.latency(), MessageLatency::p999Us))));
    }

    /** If not all fit, the slowest come first. */
    public static Table flows(Result result, int maxRows) {
        List<FlowResult> flows = result.flows().size() <= maxRows
                ? result.flows()
                : result.flows().stream()
                        .sorted(Comparator.comparingDouble(FlowResult::goodputGbps))
                        .toList();
        return Table.of(
                flows,
                maxRows,
                2,
                List.of(
                        column(flows.size() <= maxRows ? "flow" : "slowest flows", FlowResult::name),
                        column("tenant", FlowResult::tenant),
                        column("goodput", flow -> Cells.rate(flow.goodputGbps())),
                        column("done in", flow -> flow.failure() == null ? Cells.time(flow.completionUs()) : "failed"),
                        column("latency p50", flow -> latency(flow.latency(), MessageLatency::p50Us)),
                        column("p99", flow -> latency(flow.latency(), MessageLatency::p99Us)),
                        column("CNPs", flow -> Cells.count(flow.cnps())),
                        column("resent", flow -> Cells.count(flow.retransmittedPackets()))));
    }

    public static Table queues(List<QueueResult> queues, int maxRows) {
        return Table.of(
                queues,
                maxRows,
                1,
                List.of(
                        column("queue", QueueResult::name),
                        column("mean", queue -> Cells.bytes(queue.meanBytes())),
                        column("max", queue -> Cells.bytes((double) queue.maxBytes())),
                        column("throughput", queue -> Cells.rate(queue.throughputGbps())),
                        column("paused", queue -> Cells.percent(queue.pausedShare())),
                        column("marks", queue -> Cells.count(queue.marks())),
                        column("pauses sent", queue -> Cells.count(queue.pauseFrames())),
                        column("drops", queue -> Cells.count(queue.drops()))));
    }

    /** One row for each tenant of each case. */
    public static Table cases(List<StudyResult.Case> cases, int maxRows) {
        record Row(String name, Result result, TenantResult tenant, boolean isFirst) {
            String once(String figure) {
                return isFirst ? figure : "";
            }
        }
        List<Row> rows = cases.stream()
                .flatMap(each -> each.result().tenants().stream()
                        .map(tenant -> new Row(
                                each.variant().name(),
                                each.result(),
                                tenant,
                                tenant.equals(each.result().tenants().get(0)))))
                .toList();
        return Table.of(
                rows,
                maxRows,
                2,
                List.of(
                        column("case", row -> row.once(row.name)),
                        column("tenant", row -> row.tenant.name()),
                        column("goodput", row -> Cells.rate(row.tenant.goodputGbps())),
                        column("fairness", row -> Cells.index(row.tenant.flows() > 1 ? row.tenant.jainIndex() : null)),
                        column("done in", row -> Cells.time(row.tenant.completionUs())),
                        column("latency p99", row -> latency(row.tenant.latency(), MessageLatency::p99Us)),
                        column(
                                "deepest mean",
                                row -> row.once(Cells.bytes(row.result.queues().stream()
                                        .mapToDouble(QueueResult::meanBytes)
                                        .max()
                                        .orElse(0)))),
                        column("pauses", row -> row.once(Cells.count(row.result.pauseFrames()))),
                        column("drops", row -> row.once(Cells.count(row.result.drops())))));
    }

    public static Table points(Sweep sweep, List<Sweep.Point> points) {
        Sweep.Point best = sweep.points().get(sweep.best());
        List<Table.Column<Sweep.Point>> columns = new ArrayList<>();
        best.settings()
                .keySet()
                .forEach(key ->
                        columns.add(column(key, point -> point.settings().getOrDefault(key, ""))));
        int settings = columns.size();
        columns.addAll(List.of(
                column("goodput", point -> Cells.rate(point.goodputGbps())),
                column("latency p99", point -> Cells.time(point.latencyP99Us())),
                column("fairness", point -> Cells.index(point.jainIndex())),
                column("pauses", point -> Cells.count(point.pauseFrames())),
                column("drops", point -> Cells.count(point.drops())),
                column(
                        "broken flows",
                        point -> point.brokenFlows() == 0 ? Cells.NONE : Cells.count(point.brokenFlows())),
                column("", point -> point.equals(best) ? "best" : point.pareto() ? "front" : "")));
        return Table.of(points, points.size(), settings, columns);
    }

    /** What was swept, and what won. */
    public static String verdict(Sweep sweep, Variant best) {
        return "Of " + sweep.points().size() + " points"
                + (sweep.conflicts() > 0 ? " (" + sweep.conflicts() + " more had conflicting settings)" : "")
                + ", the lowest latency within " + Math.round(100 * (1 - Sweep.NEARLY_ALL))
                + "% of the highest goodput is at: " + best.describe();
    }

    private static String latency(@Nullable MessageLatency latency, ToDoubleFunction<MessageLatency> us) {
        return latency == null ? Cells.NONE : Cells.time(us.applyAsDouble(latency));
    }
}
