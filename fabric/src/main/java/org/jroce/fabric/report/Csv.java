package org.jroce.fabric.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jroce.fabric.result.FlowNames;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Json;
import org.jroce.report.Plot;
import org.jroce.report.TimelineFile;

/** Results as CSV files, whose columns are the keys of the JSON. */
public final class Csv {
    private Csv() {}

    /** Returns the lines of each file, by file name. */
    public static Map<String, Stream<String>> of(StudyResult study) {
        Map<String, Stream<String>> files = new LinkedHashMap<>();
        files.put("tenants.csv", byCase(study, each -> each.result().tenants()));
        files.put("flows.csv", byCase(study, each -> each.result().flows()));
        files.put("queues.csv", byCase(study, each -> each.result().queues()));
        files.put("links.csv", byCase(study, each -> each.result().links()));
        files.put("timeline.csv", byCase(study, each -> samples(each.outcome().plots())));
        if (study.cases().stream().anyMatch(each -> !each.result().collectives().isEmpty())) {
            files.put("collectives.csv", byCase(study, each -> each.result().collectives()));
        }
        List<StudyResult.Case> logged = FctFiles.casesOf(study);
        if (!logged.isEmpty()) {
            files.put("slowdown.csv", byCase(study, each -> each.result().slowdown()));
            files.put("fct.csv", FctFiles.csvLines(logged));
        }
        if (study.cases().get(0).seeds() != null) {
            files.put("seeds.csv", byCase(study, each -> SeedTables.rows(each.seeds())));
        }
        if (study.sweep() != null) {
            files.put("sweep.csv", print(study.sweep().points().stream().map(Json::treeOf)));
        }
        if (study.search() != null) {
            files.put("search.csv", print(study.search().trials().stream().map(Json::treeOf)));
        }
        if (!study.cases().get(0).outcome().isSimulated()) {
            files.put("hosts.csv", byCase(study, each -> each.outcome().hosts()));
        }
        return files;
    }

    private record Sample(String plot, String line, double timeUs, float value, String unit) {}

    private static List<Sample> samples(List<Plot> plots) {
        List<Sample> samples = new ArrayList<>();
        for (Plot plot : plots) {
            for (Plot.Line line : plot.lines()) {
                String name = FlowNames.withoutNumber(line.name());
                for (int step = 0; step < line.values().size(); step++) {
                    float value = line.values().get(step);
                    if (!Float.isNaN(value)) {
                        samples.add(new Sample(
                                plot.title(), name, plot.startUs() + (step + 1) * plot.stepUs(), value, plot.unit()));
                    }
                }
            }
        }
        return samples;
    }

    private static Stream<String> byCase(StudyResult study, Function<StudyResult.Case, List<? extends Record>> rows) {
        return print(study.cases().stream()
                .flatMap(each -> rows.apply(each).stream()
                        .map(row -> StudyJson.objectFor(each).<ObjectNode>setAll(Json.treeOf(row)))));
    }

    private static Stream<String> print(Stream<ObjectNode> trees) {
        List<Map<String, String>> rows =
                trees.map(tree -> flatten("", tree, new LinkedHashMap<>())).toList();
        List<String> columns =
                rows.stream().flatMap(row -> row.keySet().stream()).distinct().toList();
        return Stream.concat(
                        Stream.of(columns),
                        rows.stream().map(row -> columns.stream().map(row::get).toList()))
                .map(cells -> CSVFormat.RFC4180.format(cells.toArray()) + "\r\n");
    }

    private static Map<String, String> flatten(String prefix, JsonNode tree, Map<String, String> row) {
        for (Map.Entry<String, JsonNode> field : tree.properties()) {
            JsonNode value = field.getValue();
            if (value.isObject()) {
                flatten(prefix + field.getKey() + ".", value, row);
            } else if (value.isFloatingPointNumber()) {
                row.put(prefix + field.getKey(), new BigDecimal(value.asText()).toPlainString());
            } else if (!value.isArray() && !(value.isNull() && field.getKey().equals("latency"))) {
                row.put(
                        prefix + field.getKey(),
                        value.isTextual() ? TimelineFile.asText(value.asText()) : value.asText(""));
            }
        }
        return row;
    }
}
