package org.jroce.gen;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.result.HostResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.FlowFigures;
import org.jroce.gen.plan.LabPlan;
import org.jroce.perf.DropReport;
import org.jroce.report.Plot;

/** A trial that has ended, from which the simulator's kind of result is made. */
record TrialFigures(
        LabPlan plan,
        List<FlowFigures.Row> rows,
        long endNs,
        List<HostResult> hosts,
        List<Plot> plots,
        boolean wasInterrupted) {

    /** The switches cannot be seen, so marks, pauses and drops are those that the NICs counted. */
    SimOutcome outcome() {
        long warmupNs = plan.scenario().warmupNs();
        long measuredFromNs = warmupNs < endNs ? warmupNs : 0;
        FlowFigures flows = new FlowFigures(
                rows,
                endNs,
                measuredFromNs,
                plan.scenario().dscpMapsBy(host -> plan.hosts().get(host).name()));
        Map<String, Long> drops = new LinkedHashMap<>();
        Stream.of(Counter.values())
                .filter(counter -> counter.isDrop() && count(counter) > 0)
                .forEach(counter -> drops.put(counter.label(), count(counter)));
        Result result = new Result(
                plan.scenario().seed(),
                endNs / 1e3,
                measuredFromNs / 1e3,
                0,
                flows.total(),
                count(Counter.TX_PACKETS)
                        - count(Counter.TX_ACKS)
                        - count(Counter.TX_NAKS)
                        - count(Counter.NP_CNP_SENT),
                count(Counter.RETRANSMITTED_PACKETS),
                count(Counter.NP_ECN_MARKED_ROCE_PACKETS),
                count(Counter.NP_CNP_SENT),
                count(Counter.RX_PAUSE_CTRL_PHY) + count(Counter.TX_PAUSE_CTRL_PHY),
                drops.values().stream().mapToLong(Long::longValue).sum(),
                drops,
                Stream.concat(
                                hosts.stream().flatMap(TrialFigures::findingsOf),
                                flows.findings(endNs == 0 ? 0 : warmupNs).stream())
                        .toList(),
                flows.tenants(),
                List.of(),
                List.of(),
                null,
                List.of(),
                flows.flows(),
                List.of(),
                List.of());
        return new SimOutcome(result, plan.scenario().topology(), plots, hosts, new FlowLog());
    }

    private static Stream<SimFinding> findingsOf(HostResult host) {
        List<String> place = List.of(host.name());
        long backlogged = host.counters().getOrDefault(Counter.NP_BACKLOG_MARKED_PACKETS.label(), 0L);
        return Stream.of(
                        Optional.ofNullable(host.failure())
                                .map(reason ->
                                        new SimFinding("failed_host", host.name() + " failed: " + reason + ".", place)),
                        DropReport.describe(host.counters())
                                .map(drops -> new SimFinding("drops", host.name() + " dropped " + drops + ".", place)),
                        Optional.of(new SimFinding(
                                        "slow_host",
                                        host.name()
                                                + " could not keep up with what it received, and slowed its senders"
                                                + " down. So the figures show that host, and not the network.",
                                        place))
                                .filter(finding -> backlogged > 0))
                .flatMap(Optional::stream);
    }

    private long count(Counter counter) {
        return hosts.stream()
                .mapToLong(host -> host.counters().getOrDefault(counter.label(), 0L))
                .sum();
    }
}
