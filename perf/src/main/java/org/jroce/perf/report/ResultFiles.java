package org.jroce.perf.report;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.TestParameters;
import org.jspecify.annotations.Nullable;

/** The files of one test: {@code --out_json_file} and {@code --hlog}. A run with many rows saves each as it comes. */
final class ResultFiles {
    /** The JSON's error until the run ends, and so for good if the process is killed. */
    private static final String UNFINISHED = "the run has not ended";

    private final TestInfo info;
    private final Supplier<Map<String, Long>> counters;
    private final @Nullable GrowingFile jsonFile;
    private final Optional<JsonReport> json;
    private final @Nullable HistogramLog log;
    private @Nullable Supplier<String> stockJson;

    ResultFiles(TestInfo info, int testNumber, Map<String, Object> nicSettings, Supplier<Map<String, Long>> counters) {
        Output output = info.plan().output();
        this.info = info;
        this.counters = counters;
        this.jsonFile = output.json() == null ? null : new GrowingFile(output.json(), testNumber);
        this.json = jsonFile == null || output.isStock() ? Optional.empty() : Optional.of(new JsonReport(info.plan()));
        this.log = output.hlog() == null ? null : new HistogramLog(new GrowingFile(output.hlog(), testNumber));
        json.ifPresent(report -> report.add(info, nicSettings));
        if (jsonFile != null && info.layout().test().isEndless()) {
            // The first JSON loads so many classes that it would stall a running engine.
            StockJson.of(info, Bandwidth.NONE, new Readings(Instant.now(), OptionalDouble.empty(), Map.of()));
            onRowsConfirmed(Duration.ZERO);
        }
    }

    void add(Bandwidth result, Readings readings) {
        stockJson = () -> StockJson.of(info, result, readings);
        json.ifPresent(report -> report.add(result, readings));
    }

    void addDirection(String name, Bandwidth share) {
        json.ifPresent(report -> report.addDirection(name, share));
    }

    void add(Latency result, Readings readings) {
        stockJson = () -> StockJson.of(info, result, readings);
        json.ifPresent(report -> report.add(result, readings));
        if (log != null && !result.isTimed()) {
            log.add(result.histogram(), result.messageBytes());
        }
    }

    HistogramLog.@Nullable EachSecond logEachSecond(int messageBytes) {
        return log != null && info.layout().test().isTimed() ? log.eachSecond(messageBytes) : null;
    }

    void addCounts(String name, Map<String, Long> counts) {
        json.ifPresent(report -> report.addCounts(name, counts));
    }

    /** The file of a run with one row appears only at the end, because scripts wait for it. */
    void onRowsConfirmed(Duration longestStall) {
        TestParameters test = info.layout().test();
        if (test.isEndless() || test.allSizes()) {
            saveJson(longestStall, UNFINISHED);
        }
    }

    void finish(Duration longestStall, @Nullable String error) {
        try (GrowingFile closed = jsonFile) {
            saveJson(longestStall, error);
        } finally {
            if (log != null) {
                log.close();
            }
        }
    }

    private void saveJson(Duration longestStall, @Nullable String error) {
        if (jsonFile != null && json.isPresent()) {
            json.get().save(jsonFile, longestStall, counters.get(), error);
        } else if (jsonFile != null && stockJson != null) {
            jsonFile.write("", stockJson.get());
        }
    }
}
