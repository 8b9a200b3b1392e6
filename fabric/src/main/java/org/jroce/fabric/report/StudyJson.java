package org.jroce.fabric.report;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jroce.fabric.run.SeedMeans;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Json;

/** The results of {@code jroce sim} and {@code jroce gen} as JSON. */
public final class StudyJson {
    private StudyJson() {}

    /** The first case stands at the top, so that a script need not know of cases. */
    public static String of(StudyResult study) {
        ObjectNode root = Json.versioned().put("title", study.title());
        if (!study.description().isEmpty()) {
            root.put("description", study.description());
        }
        root.setAll(tree(study.cases().get(0)));
        if (study.cases().size() > 1) {
            root.putArray("cases")
                    .addAll(study.cases().stream().map(StudyJson::tree).toList());
        }
        if (study.sweep() != null) {
            root.set("sweep", Json.treeOf(study.sweep()));
        }
        if (study.search() != null) {
            root.set("search", Json.treeOf(study.search()));
        }
        return root.toPrettyString();
    }

    private static ObjectNode tree(StudyResult.Case each) {
        ObjectNode tree =
                objectFor(each).putPOJO("settings", each.variant().settings()).setAll(Json.treeOf(each.result()));
        SeedMeans means = each.seeds();
        if (means != null) {
            tree.set("seeds", means.tree());
        }
        if (each.outcome().isSimulated()) {
            tree.set("review", StudyReview.treeOf(each.variant()));
        } else {
            tree.putArray("hosts")
                    .addAll(each.outcome().hosts().stream().map(Json::treeOf).toList());
        }
        return tree;
    }

    /** Starts an object with the name of the case. */
    static ObjectNode objectFor(StudyResult.Case each) {
        return JsonNodeFactory.instance.objectNode().put("case", each.variant().name());
    }
}
