package org.jroce.fabric.document;

import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads YAML into {@link Entry} trees. Every value stays text, so {@code 1:30} and {@code no} mean what they say. */
public final class YamlReader {
    public static final int MAX_BYTES = 1 << 20;
    public static final int MAX_DEPTH = 20;

    /** Aliases can make a small file very large. */
    public static final int MAX_ENTRIES = 500_000;

    private final String source;
    private final boolean hasLines;
    private final Path folder;
    private final CommaLists commaLists;
    private int entries;

    private YamlReader(String source, boolean hasLines, Path folder, String text) {
        this.commaLists = new CommaLists(text);
        this.folder = folder;
        this.source = source;
        this.hasLines = hasLines;
    }

    /** Reads a scenario, with the files that it includes. */
    public static Entry read(Path file) {
        return Includes.expand(file);
    }

    static Entry readAlone(Path file) {
        if (Files.isDirectory(file)) {
            throw new ScenarioError(file + " is a folder, not a scenario");
        }
        try (InputStream in = new FileInputStream(file.toFile())) {
            return read(file.toString(), in.readNBytes(MAX_BYTES + 1), file.resolveSibling(""));
        } catch (IOException e) {
            throw new ScenarioError("cannot read " + e.getMessage());
        }
    }

    public static Entry read(String source, byte[] bytes) {
        return read(source, bytes, Path.of(""));
    }

    private static Entry read(String source, byte[] bytes, Path folder) {
        if (bytes.length > MAX_BYTES) {
            throw new ScenarioError(source + ": a scenario may have at most " + (MAX_BYTES >> 20) + " MiB");
        }
        StringWriter text = new StringWriter();
        try (Reader in = new UnicodeReader(new ByteArrayInputStream(bytes))) {
            in.transferTo(text);
        } catch (IOException e) {
            throw new ScenarioError(source + ": it is not UTF-8 or UTF-16 text. Save it as UTF-8");
        }
        return read(source, true, folder, text.toString());
    }

    private static Entry read(String source, boolean hasLines, Path folder, String text) {
        Function<String, Entry> parser = yaml -> new YamlReader(source, hasLines, folder, yaml).parse(yaml);
        try {
            return parser.apply(text);
        } catch (ScenarioError e) {
            if (!text.contains("\t")) {
                throw e;
            }
            return Tabs.read(source, text, parser);
        }
    }

    /** A value from the command line, such as {@code 80KB} or {@code [1, 2]}. */
    public static Entry readValue(String flag, String text) {
        boolean isStructured = text.strip().matches("(?s)[\\[{\"'].*");
        return isStructured ? read(flag, false, Path.of(""), text) : new Entry(flag, "", text.strip(), null, Map.of());
    }

    private Entry parse(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setCodePointLimit(8 * MAX_BYTES); // Tabs may have become spaces.
        options.setMaxAliasesForCollections(MAX_ENTRIES);
        try {
            Node root = new Yaml(options).compose(new StringReader(text));
            return root == null ? Entry.emptyMapping(source, "") : convert(root, root, "", 0);
        } catch (MarkedYAMLException e) {
            String context = e.getContextMark() == null || !hasLines
                    ? ""
                    : " (" + e.getContext() + " from line "
                            + (e.getContextMark().getLine() + 1) + ")";
            throw new ScenarioError(
                    origin(e.getProblemMark()) + ": not valid YAML: " + Entry.printable(e.getProblem(), 200) + context);
        } catch (ReaderException e) {
            throw new ScenarioError(String.format(
                    "%s: character %d is U+%04X, which YAML does not allow. Save it as UTF-8 text",
                    source, e.getPosition() + 1, e.getCodePoint()));
        } catch (YAMLException e) {
            throw new ScenarioError(source + ": " + e.getMessage());
        }
    }

    /** @param place the node's key if it has one, since that is the line on which a reader looks for it */
    private Entry convert(Node node, Node place, String key, int depth) {
        String origin = origin(place.getStartMark());
        if (++entries > MAX_ENTRIES || depth > MAX_DEPTH) {
            throw new ScenarioError(origin + ": with its aliases a scenario may have at most " + MAX_ENTRIES
                    + " entries, nested " + MAX_DEPTH + " deep");
        }
        String prefix = key.isEmpty() ? "" : key + ".";
        if (node instanceof ScalarNode scalar) {
            String text =
                    node.getTag().equals(Tag.NULL) ? "" : scalar.getValue().strip();
            return new Entry(origin, key, text, null, Map.of(), folder);
        }
        if (node instanceof SequenceNode sequence) {
            List<Entry> items = new ArrayList<>();
            sequence.getValue().forEach(item -> items.add(convert(item, item, prefix + items.size(), depth + 1)));
            return new Entry(origin, key, null, items, Map.of());
        }
        Map<String, Entry> fields = fieldsOf((MappingNode) node, prefix, depth);
        if (depth > 0 || !hasLines) {
            fields.entrySet().removeIf(field -> field.getValue().isDescription(field.getKey()));
        }
        return new Entry(origin, key, null, null, NumberLists.spread(key, fields));
    }

    private Map<String, Entry> fieldsOf(MappingNode mapping, String prefix, int depth) {
        Map<String, Entry> fields = new LinkedHashMap<>();
        List<Entry> inherited = new ArrayList<>();
        for (NodeTuple tuple : commaLists.tuplesOf(mapping)) {
            Node keyNode = tuple.getKeyNode();
            ScalarNode name = nameOf(keyNode);
            Entry field = convert(tuple.getValueNode(), keyNode, prefix + name.getValue(), depth + 1);
            if (keyNode.getTag().equals(Tag.MERGE)) {
                inherited.addAll(field.asList());
            } else if (fields.put(name.getValue(), field) != null) {
                throw field.refuse("this key is given twice");
            }
        }
        inherited.forEach(base -> base.asMapping().forEach(fields::putIfAbsent));
        return fields;
    }

    /** The key {@code [3, 4]} is the same as {@code 3,4}. */
    private ScalarNode nameOf(Node key) {
        List<Node> parts = key instanceof SequenceNode list ? list.getValue() : List.of(key);
        if (parts.isEmpty() || !parts.stream().allMatch(ScalarNode.class::isInstance)) {
            throw new ScenarioError(origin(key.getStartMark()) + ": a key must be a plain name, or a list of numbers");
        }
        return CommaLists.joined(parts);
    }

    private String origin(@Nullable Mark mark) {
        return hasLines && mark != null ? source + ":" + (mark.getLine() + 1) : source;
    }
}
