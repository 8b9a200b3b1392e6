package org.jroce.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;

/** Results as JSON. The keys are the components of the result records, in snake case. */
public final class Json {
    private static final int FORMAT_VERSION = 1;
    private static final ObjectMapper MAPPER =
            new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    private Json() {}

    public static String of(Record result) {
        return versioned().setAll(treeOf(result)).toPrettyString();
    }

    /** Reads what {@link #treeOf} gave. */
    public static <T extends Record> T read(String json, Class<T> type) throws IOException {
        return MAPPER.readValue(json, type);
    }

    public static ObjectNode versioned() {
        return MAPPER.createObjectNode().put("format_version", FORMAT_VERSION);
    }

    public static ObjectNode treeOf(Record result) {
        return MAPPER.valueToTree(result);
    }
}
