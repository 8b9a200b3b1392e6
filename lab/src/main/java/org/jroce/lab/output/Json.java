package org.jroce.lab.output;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jroce.fabric.study.StudyResult;

/** Results as JSON. The keys are the components of the result records, in snake case. */
public final class Json {
    private static final int FORMAT_VERSION = 1;
    private static final ObjectMapper MAPPER =
            new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    private Json() {}

    /** The first case stands at the top, so that a script need not know of cases. */
    public static String of(StudyResult study) {
        ObjectNode root = versioned()
                .put("title", study.title())
                .setAll(tree(study.cases().get(0)));
        if (study.cases().size() > 1) {
            root.putArray("cases").addAll(study.cases().stream().map(Json::tree).toList());
        }
        if (study.sweep() != null) {
            root.set("sweep", treeOf(study.sweep()));
        }
        return root.toPrettyString();
    }

    public static String of(Record result) {
        return versioned().setAll(treeOf(result)).toPrettyString();
    }

    private static ObjectNode versioned() {
        return MAPPER.createObjectNode().put("format_version", FORMAT_VERSION);
    }

    private static ObjectNode tree(StudyResult.Case each) {
        return MAPPER.createObjectNode()
                .put("case", each.variant().name())
                .putPOJO("settings", each.variant().settings())
                .setAll(treeOf(each.result()));
    }

    public static ObjectNode treeOf(Record result) {
        return MAPPER.valueToTree(result);
    }
}
