package org.jroce.fabric.document;

import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    private int entries;

    private YamlReader(String source, boolean hasLines, Path folder) {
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
        return new YamlReader(source, true, folder).read(new UnicodeReader(new ByteArrayInputStream(bytes)));
    }

    /** A value from the command line, such as {@code 80KB} or {@code [1, 2]}. */
    public static Entry readValue(String flag, String text) {
        boolean isStructured = text.strip().matches("(?s)[\\[{\"'].*");
        return isStructured
                ? new YamlReader(flag, false, Path.of("")).read(new StringReader(text))
                : new Entry(flag, "", text.strip(), null, Map.of());
    }

    private Entry read(Reader text) {
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setMaxAliasesForCollections(MAX_ENTRIES);
        try {
            Node root = new Yaml(options).compose(text);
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
            String problem = e.getCause() instanceof CharacterCodingException
                    ? "it is not UTF-8 or UTF-16 text. Save it as UTF-8"
                    : e.getMessage();
            throw new ScenarioError(source + ": " + problem);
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
        return new Entry(origin, key, null, null, fieldsOf((MappingNode) node, prefix, depth));
    }

    private Map<String, Entry> fieldsOf(MappingNode mapping, String prefix, int depth) {
        Map<String, Entry> fields = new LinkedHashMap<>();
        List<Entry> inherited = new ArrayList<>();
        for (NodeTuple tuple : mapping.getValue()) {
            Node keyNode = tuple.getKeyNode();
            if (!(keyNode instanceof ScalarNode name)) {
                throw new ScenarioError(origin(keyNode.getStartMark()) + ": a key must be a plain name");
            }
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

    private String origin(@Nullable Mark mark) {
        return hasLines && mark != null ? source + ":" + (mark.getLine() + 1) : source;
    }
}
