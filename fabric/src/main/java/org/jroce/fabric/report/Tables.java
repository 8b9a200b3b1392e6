package org.jroce.fabric.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.result.FlowNames;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.HostResult;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SearchResult;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.result.TenantResult;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;

/** The columns of each table. */
public final class Tables {
    private Tables() {}

    public static String totals(SimOutcome outcome) {
        Result result = outcome.result();
        double idleUs = result.idleUs();
        return Cells.time(result.simulatedUs() - idleUs) + (outcome.isSimulated() ? " simulated" : " on real hosts")
                + (idleUs > 0 ? " from the first flow's start at " + Cells.time(idleUs) : "")
                + (result.warmupUs() > idleUs ? ", " + Cells.time(result.warmupUs() - idleUs) + " of it warm-up" : "")
                + ". Data packets " + Cells.count(result.dataPackets()) + ", resent "
                + Cells.count(result.retransmittedPackets())
                + ", marks " + Cells.count(result.marks()) + ", CNPs " + Cells.count(result.cnps()) + ", pause frames "
                + Cells.count(result.pauseFrames()) + ", drops " + Cells.count(result.drops()) + ".";
    }

    public static Table<TenantResult> tenants(Result result, int maxRows) {
        WhoseLatency whose = new WhoseLatency(result);
        return new Table<>(result.tenants(), maxRows)
                .titled("Tenants, and the latency of their messages")
                .names("tenant", TenantResult::name)
                .figures("flows", Tables::flowCounts)
                .figures("goodput", tenant -> Cells.rate(tenant.goodputGbps()))
                .figures("fairness", Tables::fairness)
                .figures("done in", tenant -> Cells.time(tenant.completionUs()))
                .figures("latency p50", tenant -> Cells.time(tenant.latency(), MessageLatency::p50Us))
                .figures("p99", tenant -> Cells.time(tenant.latency(), MessageLatency::p99Us))
                .figures("p99.9", tenant -> Cells.time(tenant.latency(), MessageLatency::p999Us))
                .names(WhoseLatency.HEADING, tenant -> whose.cellFor(tenant.name()));
    }

    private static String flowCounts(TenantResult tenant) {
        return Cells.count(tenant.flows())
                + (tenant.failedFlows() > 0 ? " (" + tenant.failedFlows() + " failed)" : "")
                + (tenant.stalledFlows() > 0 ? " (" + tenant.stalledFlows() + " stalled)" : "");
    }

    private static String fairness(TenantResult tenant) {
        return Cells.index(tenant.flows() > 1 ? tenant.jainIndex() : null);
    }

    /** If not all fit, the slowest come first. */
    public static Table<FlowResult> flows(Result result, int maxRows) {
        List<FlowResult> flows = new ArrayList<>(result.flows());
        if (flows.size() > maxRows) {
            flows.sort(Comparator.comparingDouble(FlowResult::goodputGbps));
        }
        return new Table<>(flows, maxRows)
                .titled("Flows, and the latency of their messages")
                .names(flows.size() <= maxRows ? "flow" : "slowest flows", FlowNames.in(result)::of)
                .names("tenant", FlowResult::tenant)
                .figures("goodput", flow -> Cells.rate(flow.goodputGbps()))
                .figures("done in", flow -> flow.failure() == null ? Cells.time(flow.completionUs()) : "failed")
                .figures("latency p50", flow -> Cells.time(flow.latency(), MessageLatency::p50Us))
                .figures("p99", flow -> Cells.time(flow.latency(), MessageLatency::p99Us))
                .figures("CNPs", flow -> Cells.count(flow.cnps()))
                .figures("resent", flow -> Cells.count(flow.retransmittedPackets()));
    }

    public static Table<QueueResult> queues(List<QueueResult> queues, int maxRows) {
        return new Table<>(queues, maxRows)
                .titled("Queues, the longest first")
                .names("queue", QueueResult::name)
                .figures("mean", queue -> Cells.bytes(queue.meanBytes()))
                .figures("max", queue -> Cells.bytes((double) queue.maxBytes()))
                .figures("throughput", queue -> Cells.rate(queue.throughputGbps()))
                .figures("paused", queue -> Cells.percent(queue.pausedShare()))
                .figures("marks", queue -> Cells.count(queue.marks()))
                .figures("pauses sent", queue -> Cells.count(queue.pauseFrames()))
                .figures("drops", queue -> Cells.count(queue.drops()));
    }

    static Table<LinkResult> pausedLinks(Highlights highlights, int maxRows) {
        return new Table<>(highlights.pausedLinks(), maxRows)
                .titled("Paused links, the longest paused first")
                .marking(link -> highlights.hasPlace(link.name()))
                .names("link", LinkResult::name)
                .figures("paused for", highlights::pausedTime)
                .figures("of the time", link -> Cells.percent(link.pausedShare()))
                .figures("busy", link -> Cells.percent(link.utilization()));
    }

    public static Table<?> hosts(List<HostResult> hosts, int maxRows) {
        BiFunction<HostResult, Counter, String> count =
                (host, counter) -> host.counters().isEmpty()
                        ? Cells.NONE
                        : Cells.count(host.counters().getOrDefault(counter.label(), 0L));
        return new Table<>(hosts, maxRows)
                .titled("Hosts")
                .names("host", HostResult::name)
                .names("address", host -> Objects.requireNonNullElse(host.address(), Cells.NONE))
                .names("runs", HostResult::runs)
                .figures("packets out", host -> count.apply(host, Counter.TX_PACKETS))
                .figures("packets in", host -> count.apply(host, Counter.RX_PACKETS))
                .figures("marked", host -> count.apply(host, Counter.NP_ECN_MARKED_ROCE_PACKETS))
                .figures("pauses in", host -> count.apply(host, Counter.RX_PAUSE_CTRL_PHY))
                .names("state", host -> host.failure() == null ? Cells.NONE : "failed");
    }

    public static Table<?> trials(SearchResult search) {
        return new Table<>(search.trials(), search.trials().size())
                .titled("Trials, in the order in which they ran")
                .figures("offered", trial -> Cells.rate(trial.offeredGbps()))
                .figures("goodput", trial -> Cells.rate(trial.goodputGbps()))
                .figures("resent", trial -> Cells.count(trial.retransmittedPackets()))
                .figures("latency p99", trial -> Cells.time(trial.latencyP99Us()))
                .names("verdict", trial -> Objects.requireNonNullElse(trial.failure(), "passed"));
    }

    public static String verdict(SearchResult search) {
        String goal = search.latencyBoundUs() == null
                ? "with no loss"
                : "with a p99 latency of at most " + Cells.time(search.latencyBoundUs());
        Double rateGbps = search.rateGbps();
        return rateGbps == null
                ? "No rate that was tried ran " + goal + "."
                : "The highest rate " + goal + " is " + Cells.rate(rateGbps)
                        + (search.trials().size() == 1 ? ", which is all that the plan offers." : ".");
    }

    /** One row for each tenant of each case. */
    public static Table<?> cases(List<StudyResult.Case> cases, int maxRows) {
        if (cases.stream().allMatch(each -> each.seeds() != null)) {
            return SeedTables.cases(cases, maxRows);
        }
        record TenantRow(String name, Result result, WhoseLatency whose, TenantResult tenant) {
            /** A figure of the whole case is shown only in the row of its first tenant. */
            String once(String figure) {
                return tenant.equals(result.tenants().get(0)) ? figure : "";
            }
        }
        List<TenantRow> rows = new ArrayList<>();
        for (StudyResult.Case each : cases) {
            WhoseLatency whose = new WhoseLatency(each.result());
            each.result()
                    .tenants()
                    .forEach(tenant -> rows.add(new TenantRow(each.variant().name(), each.result(), whose, tenant)));
        }
        return new Table<>(rows, maxRows)
                .titled("Each tenant in each case, with the latency of its messages")
                .names("case", row -> row.once(row.name))
                .names("tenant", row -> row.tenant.name())
                .figures("goodput", row -> Cells.rate(row.tenant.goodputGbps()))
                .figures("fairness", row -> fairness(row.tenant))
                .figures("done in", row -> Cells.time(row.tenant.completionUs()))
                .figures("latency p99", row -> Cells.time(row.tenant.latency(), MessageLatency::p99Us))
                .names(WhoseLatency.HEADING, row -> row.whose.cellFor(row.tenant.name()))
                .figures("deepest mean", row -> row.once(deepestMean(row.result)))
                .figures("pauses", row -> row.once(Cells.count(row.result.pauseFrames())))
                .figures("drops", row -> row.once(Cells.count(row.result.drops())));
    }

    /** A run on real hosts sees no queue. */
    private static String deepestMean(Result result) {
        return result.queues().isEmpty()
                ? Cells.NONE
                : Cells.bytes(result.queues().get(0).meanBytes());
    }
}
