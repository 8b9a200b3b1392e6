package org.jroce.perf.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.PathSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Terms;
import org.jspecify.annotations.Nullable;

/** One test as JSON: perftest's own two objects under their names, and then all that perftest leaves out. */
final class JsonReport {
    private static final int FORMAT_VERSION = 1;

    private final ObjectNode root = JsonNodeFactory.instance.objectNode().put("format_version", FORMAT_VERSION);
    private final ObjectNode testInfo = root.putObject("test_info");
    private final ObjectNode results = root.putObject("results");
    private final ArrayNode rows = root.putArray("all_results");
    private final Plan plan;

    JsonReport(Plan plan) {
        this.plan = plan;
    }

    void add(Setting setting, Map<String, Object> nicSettings) {
        setting.toJson(false).forEach(testInfo::putPOJO);
        ObjectNode settings = root.putObject("settings");
        addTerms(settings, setting);
        addWire(settings, plan.wire(), setting.hopLimit());
        nicSettings.forEach(settings::putPOJO);
    }

    private void addTerms(ObjectNode settings, Setting setting) {
        Terms terms = setting.layout().terms();
        Extent extent = terms.extent();
        boolean counted = terms.isCounted();
        Load load = plan.load();
        settings.put("test", terms.testName())
                .put("operation", terms.operation().name())
                .put("role", plan.control().isClient() ? "client" : "server")
                .put("address", setting.address().getHostAddress())
                .put("peer_address", setting.peerAddress().getHostAddress())
                .put("peer", setting.peer())
                .put("port", plan.control().port())
                .put("bandwidth_unit", plan.output().gigabits() ? "Gb/sec" : "MiB/sec")
                .put("extent", extent.kind().name().toLowerCase(Locale.ROOT))
                .put("iterations", counted ? Long.valueOf(extent.iterations()) : null)
                .put("duration_s", counted ? null : Integer.valueOf(extent.seconds()))
                .put("margin_s", extent.marginSeconds())
                .put("bidirectional", terms.bidirectional())
                .put("reversed", terms.reversed())
                .put("verify", terms.verify())
                .put("data_validation", terms.validates())
                .put("post_list", setting.layout().postList())
                .put("warm_up_s", plan.warmUp().toNanos() / 1e9)
                .putPOJO("sizes", terms.sizes());
        if (load != null) {
            settings.putObject("rate_limit")
                    .put(load.unit() == Load.Unit.BITS ? "bits_per_s" : "messages_per_s", load.perSecond())
                    .put("burst_size", load.burstMessages());
        }
    }

    private static void addWire(ObjectNode settings, PathSettings wire, int hopLimit) {
        settings.put("traffic_class", wire.trafficClass())
                .put("hop_limit", hopLimit)
                .put("vlan", wire.vlan())
                .put("service_level", wire.serviceLevel())
                .put("ack_timeout_code", wire.ackTimeoutCode())
                .put("retry_count", wire.retries())
                .put("resumed_read", wire.resumedRead().name().toLowerCase(Locale.ROOT))
                .putPOJO("udp_source_ports", wire.udpSourcePorts());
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

    String finish(Duration longestStall, Map<String, Long> counters, @Nullable String error) {
        root.put("longest_stall_usec", longestStall.toNanos() / 1e3)
                .put("error", error)
                .putPOJO("counters", counters);
        return root.toPrettyString() + "\n";
    }

    /** As in perftest, "results" is the last row. */
    private void keep(ObjectNode row, Readings readings) {
        readings.cpuPercent().ifPresent(percent -> row.put("CPU_util", percent));
        results.removeAll().setAll(row);
    }

    /** A peer's figures can be anything, and JSON has no NaN. */
    private static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
