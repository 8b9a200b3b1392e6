package org.jroce.fabric.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.Variant;
import org.jroce.report.Json;
import org.jroce.report.TerminalText;

/** The review of a study's settings, as text and as JSON. */
public final class StudyReview {
    static final String HEADING = "Review of the settings";

    private static final int MOST_CASES_NAMED = 4;

    private StudyReview() {}

    public static boolean isEmpty(List<Variant> variants) {
        return variants.stream().allMatch(variant -> variant.review().isEmpty());
    }

    /** Each distinct finding once, with the cases that have it unless all do. */
    public static String text(List<Variant> variants, boolean isSweep) {
        if (isEmpty(variants)) {
            return "The review found nothing wrong with the settings.";
        }
        Map<String, List<Variant>> variantsByText = new LinkedHashMap<>();
        variants.forEach(variant -> variant.review()
                .forEach(finding -> variantsByText
                        .computeIfAbsent(finding.text(), absent -> new ArrayList<>())
                        .add(variant)));
        TerminalText text = new TerminalText().add(HEADING + ":");
        variantsByText.forEach((finding, some) ->
                text.addPoint((some.size() == variants.size() ? "" : naming(some, isSweep)) + finding));
        return text.toString();
    }

    private static String naming(List<Variant> some, boolean isSweep) {
        int named = Math.min(some.size(), isSweep ? 1 : MOST_CASES_NAMED);
        return some.stream()
                .limit(named)
                .map(variant -> isSweep ? variant.describe() : variant.name())
                .collect(Collectors.joining(
                        ", ", "[", (some.size() > named ? ", and " + (some.size() - named) + " more" : "") + "] "));
    }

    /** In the shape of the results: the first case stands at the top. The points of a sweep count as cases. */
    public static String json(Study study) {
        List<ObjectNode> cases = study.variants().stream()
                .map(variant -> JsonNodeFactory.instance
                        .objectNode()
                        .put("case", variant.name())
                        .putPOJO("settings", variant.settings())
                        .<ObjectNode>set("review", treeOf(variant)))
                .toList();
        ObjectNode root = Json.versioned().put("title", study.title()).setAll(cases.get(0));
        if (cases.size() > 1) {
            root.putArray("cases").addAll(cases);
        }
        return root.toPrettyString();
    }

    static ArrayNode treeOf(Variant variant) {
        return JsonNodeFactory.instance
                .arrayNode()
                .addAll(variant.review().stream().map(Json::treeOf).toList());
    }
}
