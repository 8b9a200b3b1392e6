package org.jroce.gen;

import java.io.PrintWriter;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jroce.core.units.Time;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.gen.protocol.HostReport;
import org.jroce.perf.CounterSums;
import org.jroce.report.Cells;
import org.jroce.report.Plot;
import org.jroce.report.TimelineFile;
import org.jroce.report.WallClock;
import org.jroce.stat.metrics.Samples;
import org.jspecify.annotations.Nullable;

/** Shows the hosts' readings as they come: a line each second, the rows of {@code --timeline}, metrics and the plot. */
public final class RunLog implements Consumer<Samples> {
    public static final List<String> COLUMNS = List.of(
            "case",
            "flow",
            "tenant",
            "seconds",
            "gbps",
            "payload_bytes",
            "messages",
            "latency_mean_us",
            "rate_limit_gbps",
            "cnps_in",
            "resends");

    private final @Nullable TimelineFile timeline;
    private final PrintWriter status;

    // Over all trials, since a Prometheus counter must never fall.
    private final Map<List<String>, Increase> totalsByFlow = new LinkedHashMap<>();
    private final Map<String, Map<String, Long>> totalsByHost = new LinkedHashMap<>();
    private final Map<String, Boolean> isUpByHost = new LinkedHashMap<>();

    private final Map<String, HostReport.Reading> previous = new HashMap<>();
    private final TreeMap<Long, Increase> totalsBySecond = new TreeMap<>();
    private final Set<String> reportingHosts = new HashSet<>();
    private String label = "";
    private List<Flow> flows = List.of();
    private Instant start = Instant.EPOCH;
    private GoodputPlot plot = new GoodputPlot(List.of(), 1);
    private long lineNs = Time.SECOND_NS;
    private long printedLines;

    /** What one flow or several did in some time. */
    private record Increase(long bytes, long messages, double latencySumNs, long cnps, long retransmittedPackets) {
        static final Increase NONE = new Increase(0, 0, 0, 0, 0);

        static Increase upTo(HostReport.FlowReading flow) {
            FlowProgress.TransportCounts counts = flow.progress().counts();
            return new Increase(
                    flow.progress().deliveredBytes(),
                    flow.messages(),
                    flow.latencySumNs(),
                    counts.cnps(),
                    counts.retransmittedPackets());
        }

        Increase plus(Increase other) {
            return add(1, other);
        }

        Increase add(int sign, Increase other) {
            return new Increase(
                    bytes + sign * other.bytes,
                    messages + sign * other.messages,
                    latencySumNs + sign * other.latencySumNs,
                    cnps + sign * other.cnps,
                    retransmittedPackets + sign * other.retransmittedPackets);
        }
    }

    /** @param status gets the line for each second */
    public RunLog(@Nullable TimelineFile timeline, PrintWriter status) {
        this.timeline = timeline;
        this.status = status;
    }

    /** @param startNs by {@link System#nanoTime} */
    void begin(String trialLabel, List<Flow> trialFlows, long startNs, long intervalNs) {
        label = trialLabel;
        flows = trialFlows;
        start = Instant.now().plusNanos(startNs - System.nanoTime());
        plot = new GoodputPlot(flows, intervalNs);
        lineNs = ((Time.SECOND_NS - 1) / intervalNs + 1) * intervalNs;
        printedLines = 0;
        previous.clear();
        totalsBySecond.clear();
    }

    void take(String host, HostReport.Reading reading) {
        HostReport.Reading before = previous.put(host, reading);
        long spanNs = reading.timeNs() - (before == null ? 0 : before.timeNs());
        long line = Math.max(0, reading.timeNs() - 1) / lineNs;
        for (int i = 0; i < reading.flows().size(); i++) {
            HostReport.FlowReading now = reading.flows().get(i);
            Flow flow = flows.get(now.flow());
            Increase increase = Increase.upTo(now)
                    .add(
                            -1,
                            before == null
                                    ? Increase.NONE
                                    : Increase.upTo(before.flows().get(i)));
            plot.add(flow, reading.timeNs(), increase.bytes);
            totalsBySecond.merge(line, increase, Increase::plus);
            count(flow, increase);
            if (timeline != null && spanNs > 0) {
                timeline.add(
                        start.plusNanos(reading.timeNs()),
                        label,
                        flow.name(),
                        flow.common().tenant(),
                        spanNs / 1e9,
                        8.0 * increase.bytes / spanNs,
                        increase.bytes,
                        increase.messages,
                        increase.latencySumNs / 1e3 / increase.messages,
                        now.rateBps() / 1e9,
                        increase.cnps,
                        increase.retransmittedPackets);
            }
        }
        count(host, CounterSums.since(before == null ? Map.of() : before.counters(), reading.counters()));
        printWholeSeconds();
    }

    /** A line waits for every host that still works. */
    private void printWholeSeconds() {
        long wholeLines = reportingHosts.stream()
                .mapToLong(
                        host -> previous.containsKey(host) ? previous.get(host).timeNs() / lineNs : 0)
                .min()
                .orElse(0);
        for (; printedLines < wholeLines; printedLines++) {
            Increase all = totalsBySecond.getOrDefault(printedLines, Increase.NONE);
            status.printf(
                    Locale.ROOT,
                    "%s  %12s  %s, %s resent%n",
                    WallClock.textOf(start.plusNanos((printedLines + 1) * lineNs)),
                    Cells.rate(8.0 * all.bytes / lineNs),
                    Cells.count(all.cnps, "CNP"),
                    Cells.count(all.retransmittedPackets));
            status.flush();
        }
        totalsBySecond.headMap(printedLines).clear();
    }

    List<Plot> plots() {
        return List.of(plot.toPlot());
    }

    private synchronized void count(Flow flow, Increase increase) {
        totalsByFlow.merge(
                List.of(
                        flow.common().name(),
                        flow.common().tenant(),
                        flow.label().from(),
                        flow.label().to()),
                increase,
                Increase::plus);
    }

    private synchronized void count(String host, Map<String, Long> increases) {
        Map<String, Long> totals = totalsByHost.computeIfAbsent(host, name -> new HashMap<>());
        increases.forEach((counter, increase) -> totals.merge(counter, increase, Long::sum));
    }

    synchronized void note(RemoteHost host) {
        isUpByHost.put(host.plan.name(), host.works());
        if (host instanceof AgentHost && host.works()) {
            reportingHosts.add(host.plan.name());
        } else {
            reportingHosts.remove(host.plan.name());
        }
    }

    @Override
    public synchronized void accept(Samples samples) {
        totalsByHost.forEach(samples::nicCounters);
        isUpByHost.forEach(
                (host, isUp) -> samples.gauge("host_up", "1 until the host fails", isUp ? 1 : 0, "host", host));
        totalsByFlow.forEach((key, total) -> {
            String[] labels = {"name", key.get(0), "tenant", key.get(1), "from", key.get(2), "to", key.get(3)};
            samples.counter("flow_payload_bytes", "payload delivered, each byte once", (double) total.bytes, labels);
            samples.counter("flow_messages", "messages completed", (double) total.messages, labels);
            samples.counter(
                    "flow_latency_seconds", "the sum of those messages' latencies", total.latencySumNs / 1e9, labels);
            samples.counter("flow_cnps", "CNPs acted on", (double) total.cnps, labels);
            samples.counter(
                    "flow_retransmitted_packets", "packets sent again", (double) total.retransmittedPackets, labels);
        });
    }
}
