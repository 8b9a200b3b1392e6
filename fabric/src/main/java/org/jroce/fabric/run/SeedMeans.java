package org.jroce.fabric.run;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jroce.report.Json;
import org.jspecify.annotations.Nullable;

/**
 * One variant over several seeds.
 *
 * @param tree has the shape of {@link RunFigures}, with a {@link MeanInterval} in place of each number
 */
public record SeedMeans(@JsonValue ObjectNode tree) {
    public static SeedMeans of(List<RunFigures> runs) {
        ObjectNode tree = JsonNodeFactory.instance.objectNode().put("count", runs.size());
        ArrayNode seeds = tree.putArray("values");
        runs.forEach(run -> seeds.add(run.seed()));
        return new SeedMeans(tree.setAll(
                foldObjects(runs.stream().<JsonNode>map(RunFigures::tree).toList())));
    }

    public int count() {
        return tree.path("count").intValue();
    }

    /** @param pointer such as {@code /total/goodput_gbps}; the result is null if no seed has that figure */
    public @Nullable MeanInterval at(String pointer) {
        return MeanInterval.in(tree.at(pointer));
    }

    /** Takes the same node of each seed. A seed in which it is null is left out. */
    private static JsonNode fold(List<JsonNode> ofEachSeed) {
        List<JsonNode> nodes = ofEachSeed.stream()
                .filter(node -> !node.isNull() && !node.isMissingNode())
                .toList();
        if (nodes.isEmpty()) {
            return NullNode.instance;
        }
        JsonNode first = nodes.get(0);
        if (first.isNumber()) {
            return Json.treeOf(MeanInterval.of(
                    nodes.stream().mapToDouble(JsonNode::doubleValue).toArray()));
        }
        return first.isObject() ? foldObjects(nodes) : first.isArray() ? foldArrays(nodes) : first;
    }

    /** Only a map of counts, such as the drops by reason, lacks a key in some seeds. The count is then 0. */
    private static ObjectNode foldObjects(List<JsonNode> objects) {
        ObjectNode folded = JsonNodeFactory.instance.objectNode();
        objects.stream()
                .flatMap(JsonNode::propertyStream)
                .map(Map.Entry::getKey)
                .distinct()
                .forEach(key -> folded.set(
                        key,
                        fold(objects.stream()
                                .map(object -> object.has(key) ? object.path(key) : IntNode.valueOf(0))
                                .toList())));
        return folded;
    }

    private static ArrayNode foldArrays(List<JsonNode> arrays) {
        int longest = arrays.stream().mapToInt(JsonNode::size).max().orElseThrow();
        return JsonNodeFactory.instance
                .arrayNode()
                .addAll(IntStream.range(0, longest)
                        .mapToObj(i ->
                                fold(arrays.stream().map(array -> array.path(i)).toList()))
                        .toList());
    }
}
