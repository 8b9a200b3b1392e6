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
import org.jroce.perf.plan.Output;

/** The last row as perftest writes it: its keys in its order, one to a line, since scripts read the file with awk. */
final class StockJson {
    private StockJson() {}

    static String of(TestInfo info, Bandwidth result, Readings readings) {
        Output output = info.plan().output();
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
        return text(info, row, readings);
    }

    static String of(TestInfo info, Latency result, Readings readings) {
        double unitNs = info.plan().output().unitNs();
        Map<String, Object> row = new LinkedHashMap<>();
        if (info.plan().output().only() != null) {
            row.put(result.isTimed() ? "t_avg" : "avg_lat", rounded(result.averageNs() / unitNs, 6));
            return text(info, row, readings);
        }
        row.put("MsgSize", result.messageBytes());
        row.put("n_iterations", result.iterations());
        if (result.isTimed()) {
            row.put("t_avg", rounded(result.averageNs() / unitNs, 2));
            row.put("tps_average", rounded(result.perSecond(), 2));
        } else {
            result.columns().byName().forEach((name, ns) -> row.put(name, rounded(ns / unitNs, 2)));
        }
        return text(info, row, readings);
    }

    private static String text(TestInfo info, Map<String, Object> row, Readings readings) {
        readings.cpuPercent().ifPresent(percent -> row.put("CPU_util", rounded(percent, 2)));
        Map<String, Object> file = new LinkedHashMap<>();
        file.put("test_info", info.toJson(true));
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

    /** A peer may send NaN or infinity, which JSON cannot hold as numbers. */
    private static Object rounded(double value, int decimals) {
        return Double.isFinite(value)
                ? new BigDecimal(value).setScale(decimals, RoundingMode.HALF_UP)
                : String.valueOf(value);
    }
}
