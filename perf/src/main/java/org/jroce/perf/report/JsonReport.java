package org.jroce.perf.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.plan.PathSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.TestParameters;
import org.jroce.report.WallClock;
import org.jspecify.annotations.Nullable;

/** One test as JSON: perftest's own two objects under their names, and then all that perftest leaves out. */
final class JsonReport {
    private static final int FORMAT_VERSION = 1;
    private static final String ROWS = "all_results";

    private final ObjectNode root = JsonNodeFactory.instance.objectNode().put("format_version", FORMAT_VERSION);
    private final ObjectNode testInfo = root.putObject("test_info");
    private final ObjectNode results = root.putObject("results");
    private final ArrayNode rows = root.putArray(ROWS);
    private final Plan plan;

    /** The rows that have left {@link #rows} for the file. */
    private long savedRows;

    private boolean hasSaved;

    JsonReport(Plan plan) {
        this.plan = plan;
    }

    void add(TestInfo info, Map<String, Object> nicSettings) {
        info.toJson(false).forEach(testInfo::putPOJO);
        ObjectNode settings = root.putObject("settings");
        addParameters(settings, info);
        addPath(settings, plan.path(), info.hopLimit());
        nicSettings.forEach(settings::putPOJO);
        settings.put("data_path", info.dataPath())
                .put("threads", info.dataPathOfEngines().size());
    }

    private void addParameters(ObjectNode settings, TestInfo info) {
        TestParameters test = info.layout().test();
        RunLength runLength = test.runLength();
        boolean counted = test.isCounted();
        RateLimit rateLimit = plan.rateLimit();
        settings.put("test", test.testName())
                .put("operation", test.operation().name())
                .put("role", plan.control().isClient() ? "client" : "server")
                .put("address", info.address().getHostAddress())
                .put("peer_address", info.peerAddress().getHostAddress())
                .put("peer", info.peer())
                .put("port", plan.control().port())
                .put("bandwidth_unit", plan.output().gigabits() ? "Gb/sec" : "MiB/sec")
                .put("extent", runLength.limit().name().toLowerCase(Locale.ROOT))
                .put("iterations", counted ? Long.valueOf(runLength.iterations()) : null)
                .put("duration_s", counted ? null : Integer.valueOf(runLength.seconds()))
                .put("margin_s", runLength.marginSeconds())
                .put("bidirectional", test.bidirectional())
                .put("reversed", test.reversed())
                .put("verify", test.verify())
                .put("data_validation", test.validates())
                .put("post_list", info.layout().postList())
                .put("warm_up_s", plan.warmUp().toNanos() / 1e9)
                .putPOJO("sizes", test.sizes());
        if (rateLimit != null) {
            settings.putObject("rate_limit")
                    .put(
                            rateLimit.unit() == RateLimit.Unit.BITS ? "bits_per_s" : "messages_per_s",
                            rateLimit.perSecond())
                    .put("burst_size", rateLimit.burstMessages());
        }
    }

    private static void addPath(ObjectNode settings, PathSettings path, int hopLimit) {
        settings.put("traffic_class", path.trafficClass())
                .put("hop_limit", hopLimit)
                .put("vlan", path.vlan())
                .put("service_level", path.serviceLevel())
                .put("ack_timeout_code", path.ackTimeoutCode())
                .put("retry_count", path.retries())
                .put("resumed_read", path.resumedRead().name().toLowerCase(Locale.ROOT))
                .putPOJO("udp_source_ports", path.udpSourcePorts());
    }

    void add(Bandwidth result, Readings readings) {
        keep(fill(rows.addObject(), result), readings);
    }

    /** Adds one direction's share to the last row. */
    void addDirection(String name, Bandwidth share) {
        results.set(name, fill(((ObjectNode) rows.get(rows.size() - 1)).putObject(name), share));
    }

    private ObjectNode fill(ObjectNode row, Bandwidth result) {
        double unitBytes = plan.output().unitBytes();
        return row.put("MsgSize", result.messageBytes())
                .put("n_iterations", result.messages())
                .put("BW_peak", finite(result.peakBytesPerSecond() / unitBytes))
                .put("BW_average", finite(result.averageBytesPerSecond() / unitBytes))
                .put("MsgRate", finite(result.messagesPerSecond() / 1e6));
    }

    void add(Latency result, Readings readings) {
        ObjectNode row = rows.addObject()
                .put("MsgSize", result.messageBytes())
                .put("n_iterations", result.iterations())
                .put("t_avg", result.averageNs() / 1e3);
        if (result.isTimed()) {
            row.put("tps_average", result.perSecond());
        } else {
            result.columns().byName().forEach((name, ns) -> row.put(name, ns / 1e3));
        }
        ObjectNode percentiles = row.put("true_max", result.maxNs() / 1e3).putObject("percentiles");
        result.percentilesNs().forEach((label, ns) -> percentiles.put(label, ns / 1e3));
        keep(row, readings);
    }

    void addCounts(String name, Map<String, Long> counts) {
        new TreeMap<>(counts).forEach(root.putObject(name)::put);
    }

    /** Writes all that is known so far. */
    void save(GrowingFile file, Duration longestStall, Map<String, Long> counters, @Nullable String error) {
        root.put("longest_stall_usec", longestStall.toNanos() / 1e3)
                .put("error", error)
                .putPOJO("counters", counters);
        if (plan.test().isEndless()) {
            appendRows(file);
        } else {
            file.write("", root.toPrettyString() + "\n");
        }
    }

    /** An endless run's rows come first in the file, so that each is written once and then forgotten. */
    private void appendRows(GrowingFile file) {
        StringBuilder body = new StringBuilder(hasSaved ? "" : "{\n  \"" + ROWS + "\" : [");
        for (JsonNode row : rows) {
            body.append(savedRows++ == 0 ? " " : ", ")
                    .append(row.toPrettyString().replace("\n", "\n  "));
        }
        hasSaved = true;
        rows.removeAll();
        ObjectNode rest = root.deepCopy();
        rest.remove(ROWS);
        file.write(body.toString(), " ]," + rest.toPrettyString().substring("{".length()) + "\n");
    }

    /** As in perftest, "results" is the last row. */
    private void keep(ObjectNode row, Readings readings) {
        readings.cpuPercent().ifPresent(percent -> row.put("CPU_util", percent));
        row.put("time", WallClock.textOf(readings.time()));
        results.removeAll().setAll(row);
    }

    /** A peer may send NaN or infinity, which JSON cannot hold. */
    private static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
