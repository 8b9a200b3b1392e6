package org.jroce.fabric.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jroce.fabric.study.StudyResult;
import org.jroce.report.Json;
import org.jroce.report.Plot;

/** Results as CSV files, whose columns are the keys of the JSON. */
public final class Csv {
    private Csv() {}

    /** By file name. */
    public static Map<String, String> of(StudyResult study) {
        Map<String, String> files = new LinkedHashMap<>();
        files.put("tenants.csv", byCase(study, each -> each.result().tenants()));
        files.put("flows.csv", byCase(study, each -> each.result().flows()));
        files.put("queues.csv", byCase(study, each -> each.result().queues()));
        files.put("links.csv", byCase(study, each -> each.result().links()));
        files.put("timeline.csv", byCase(study, each -> samples(each.outcome().plots())));
        if (study.sweep() != null) {
            files.put(
                    "sweep.csv",
                    print(study.sweep().points().stream().map(Json::treeOf).toList()));
        }
        return files;
    }

    private record Sample(String plot, String line, double timeUs, float value, String unit) {}

    private static List<Sample> samples(List<Plot> plots) {
        List<Sample> samples = new ArrayList<>();
        for (Plot plot : plots) {
            for (Plot.Line line : plot.lines()) {
                IntStream.range(0, line.values().size())
                        .filter(step -> !line.values().get(step).isNaN())
                        .mapToObj(step -> new Sample(
                                plot.title(),
                                line.name(),
                                (step + 1) * plot.stepUs(),
                                line.values().get(step),
                                plot.unit()))
                        .forEach(samples::add);
            }
        }
        return samples;
    }

    private static String byCase(StudyResult study, Function<StudyResult.Case, List<? extends Record>> rows) {
        return print(study.cases().stream()
                .flatMap(each -> rows.apply(each).stream()
                        .map(row -> JsonNodeFactory.instance
                                .objectNode()
                                .put("case", each.variant().name())
                                .<ObjectNode>setAll(Json.treeOf(row))))
                .toList());
    }

    private static String print(List<ObjectNode> trees) {
        List<Map<String, String>> rows = trees.stream()
                .map(tree -> flatten("", tree, new LinkedHashMap<>()))
                .toList();
        List<String> columns =
                rows.stream().flatMap(row -> row.keySet().stream()).distinct().toList();
        return Stream.concat(
                        Stream.of(columns),
                        rows.stream().map(row -> columns.stream().map(row::get).toList()))
                .map(cells -> CSVFormat.RFC4180.format(cells.toArray()) + "\r\n")
                .collect(Collectors.joining());
    }

    private static Map<String, String> flatten(String prefix, JsonNode tree, Map<String, String> row) {
        for (Map.Entry<String, JsonNode> field : tree.properties()) {
            JsonNode value = field.getValue();
            if (value.isObject()) {
                flatten(prefix + field.getKey() + ".", value, row);
            } else if (value.isFloatingPointNumber()) {
                row.put(prefix + field.getKey(), new BigDecimal(value.asText()).toPlainString());
            } else if (!(value.isNull() && field.getKey().equals("latency"))) {
                row.put(prefix + field.getKey(), value.isTextual() ? asText(value.asText()) : value.asText(""));
            }
        }
        return row;
    }

    /** A spreadsheet would run a name that starts like a formula. */
    private static String asText(String text) {
        return text.matches("(?s)\\s*[=+\\-@＝＋－＠].*") ? "'" + text : text;
    }
}
