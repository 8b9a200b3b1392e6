package org.jroce.perf.report;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Layout;

/** The last row as perftest writes it: its keys in its order, one to a line, since scripts read the file with awk. */
final class StockJson {
    private StockJson() {}

    static String of(Plan plan, Setting setting, Bandwidth result, Readings readings) {
        Output output = plan.output();
        double average = result.averageBytesPerSecond() / output.unitBytes();
        Map<String, Object> row = new LinkedHashMap<>();
        if (output.only() == Output.Figure.BANDWIDTH) {
            row.put("bw_avg", rounded(average, 6));
        } else if (output.only() == Output.Figure.MESSAGE_RATE) {
            row.put("msgRate_avg", rounded(result.messagesPerSecond() / 1e6, 6));
        } else {
            int decimals = PerftestTable.isLow(result, output) ? 6 : 2;
            row.put("MsgSize", result.messageBytes());
            row.put("n_iterations", result.messages());
            row.put("BW_peak", rounded(result.peakBytesPerSecond() / output.unitBytes(), decimals));
            row.put("BW_average", rounded(average, decimals));
            row.put("MsgRate", rounded(result.messagesPerSecond() / 1e6, 6));
        }
        return text(plan, setting, row, readings);
    }

    static String of(Plan plan, Setting setting, Latency result, Readings readings) {
        double unitNs = plan.output().unitNs();
        Map<String, Object> row = new LinkedHashMap<>();
        if (plan.output().only() != null) {
            row.put(result.isTimed() ? "t_avg" : "avg_lat", rounded(result.averageNs() / unitNs, 6));
            return text(plan, setting, row, readings);
        }
        row.put("MsgSize", result.messageBytes());
        row.put("n_iterations", result.iterations());
        if (result.isTimed()) {
            row.put("t_avg", rounded(result.averageNs() / unitNs, 2));
            row.put("tps_average", rounded(result.perSecond(), 2));
        } else {
            Latency.Columns ns = result.columns();
            row.put("t_min", rounded(ns.min() / unitNs, 2));
            row.put("t_max", rounded(ns.max() / unitNs, 2));
            row.put("t_typical", rounded(ns.typical() / unitNs, 2));
            row.put("t_avg", rounded(ns.average() / unitNs, 2));
            row.put("t_stdev", rounded(ns.deviation() / unitNs, 2));
            row.put("percentile_99", rounded(ns.p99() / unitNs, 2));
            row.put("percentile_99.9", rounded(ns.p999() / unitNs, 2));
        }
        return text(plan, setting, row, readings);
    }

    private static String text(Plan plan, Setting setting, Map<String, Object> row, Readings readings) {
        readings.cpuPercent().ifPresent(percent -> row.put("CPU_util", rounded(percent, 2)));
        Map<String, Object> file = new LinkedHashMap<>();
        file.put("test_info", testInfo(plan, setting));
        file.put("results", row);
        DefaultPrettyPrinter printer = new DefaultPrettyPrinter(
                        Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER))
                .withObjectIndenter(new DefaultIndenter("", "\n"));
        try {
            return new ObjectMapper().writer(printer).writeValueAsString(file) + "\n";
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, Object> testInfo(Plan plan, Setting setting) {
        Layout layout = setting.layout();
        Terms terms = layout.terms();
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("test", setting.title().replace(' ', '_'));
        info.put("Dual_port", "OFF");
        info.put("Device", setting.device());
        info.put("Number_of_qps", terms.queuePairs());
        info.put("Transport_type", "IB");
        info.put("Connection_type", terms.transport().name());
        info.put("Using_SRQ", setting.sharedReceives());
        info.put("PCIe_relax_order", "Unsupported");
        info.put("ibv_wr_API", "OFF");
        if (Setting.showsSendDepth(plan)) {
            info.put("TX_depth", layout.sendDepth());
        }
        if (layout.postList() > 1) {
            info.put("Post_List", layout.postList());
        }
        if (setting.showsReceiveDepth(plan)) {
            info.put("RX_depth", layout.receiveDepth());
        }
        if (terms.metric() == Metric.BANDWIDTH) {
            info.put("CQ_Moderation", layout.completionInterval());
        }
        info.put("Mtu", setting.pathMtuBytes());
        info.put("Link_type", "Ethernet");
        info.put("GID_index", setting.gidIndex());
        if (terms.operation().isReadOrAtomic()) {
            info.put("Outstand_reads", layout.tuning().outstandingReads());
        } else {
            info.put("Max_inline_data", layout.inlineBytes());
        }
        info.put("rdma_cm_QPs", setting.cmQps());
        info.put("Data_ex_method", setting.exchangeMethod());
        if (Setting.showsTos(plan)) {
            info.put("TOS", plan.wire().trafficClass());
        }
        return info;
    }

    /** A peer's figures can be anything, and JSON has no NaN. */
    private static Object rounded(double value, int decimals) {
        return Double.isFinite(value)
                ? new BigDecimal(value).setScale(decimals, RoundingMode.HALF_UP)
                : String.valueOf(value);
    }
}
