package org.jroce.fabric.document;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Mends the lists of numbers that YAML splits at their commas. It reads {@code {3,4: x}} as a key 3 without a value and
 * a key 4, and {@code {pfc: 3,4}} likewise. No scenario has a use for a number that stands alone like that.
 */
final class CommaLists {
    private static final String NUMBERS = "\\d++(-\\d++)?";
    private static final Pattern WHOLE = Pattern.compile(NUMBERS);

    /** A list may also be one step of a dotted key. */
    private static final Pattern KEY_BEFORE_COMMA = Pattern.compile("(.*\\.)?" + NUMBERS);

    private static final Pattern KEY_AFTER_COMMA = Pattern.compile(NUMBERS + "(\\..*)?");

    private final int[] codePoints;

    CommaLists(String document) {
        this.codePoints = document.codePoints().toArray();
    }

    List<NodeTuple> tuplesOf(MappingNode mapping) {
        List<NodeTuple> mended = new ArrayList<>();
        List<NodeTuple> loose = new ArrayList<>();
        for (NodeTuple tuple : mapping.getValue()) {
            Node key = tuple.getKeyNode();
            if (lacksColon(tuple) && matches(key, loose.isEmpty() ? KEY_BEFORE_COMMA : WHOLE)) {
                loose.add(tuple);
            } else if (!loose.isEmpty() && matches(key, KEY_AFTER_COMMA)) {
                loose.add(tuple);
                mended.add(new NodeTuple(joined(keysOf(loose)), tuple.getValueNode()));
                loose.clear();
            } else {
                addToLastValue(mended, loose);
                loose.clear();
                mended.add(tuple);
            }
        }
        addToLastValue(mended, loose);
        return mended;
    }

    /** If that value is no number, they stay keys, which their reader refuses with a hint. */
    private static void addToLastValue(List<NodeTuple> mended, List<NodeTuple> loose) {
        int last = mended.size() - 1;
        if (loose.isEmpty() || last < 0 || !matches(mended.get(last).getValueNode(), WHOLE)) {
            mended.addAll(loose);
            return;
        }
        List<Node> parts = new ArrayList<>(keysOf(loose));
        parts.add(0, mended.get(last).getValueNode());
        mended.set(last, new NodeTuple(mended.get(last).getKeyNode(), joined(parts)));
    }

    private boolean lacksColon(NodeTuple tuple) {
        if (!(tuple.getValueNode() instanceof ScalarNode value
                && value.getValue().isEmpty())) {
            return false;
        }
        int afterKey = tuple.getKeyNode().getEndMark().getIndex();
        return IntStream.range(afterKey, value.getStartMark().getIndex()).noneMatch(i -> codePoints[i] == ':');
    }

    private static boolean matches(Node node, Pattern pattern) {
        return node instanceof ScalarNode scalar
                && pattern.matcher(scalar.getValue()).matches();
    }

    private static List<Node> keysOf(List<NodeTuple> tuples) {
        return tuples.stream().map(NodeTuple::getKeyNode).toList();
    }

    /** @param parts scalars, and at least one */
    static ScalarNode joined(List<Node> parts) {
        ScalarNode first = (ScalarNode) parts.get(0);
        String text = parts.stream().map(part -> ((ScalarNode) part).getValue()).collect(Collectors.joining(","));
        return new ScalarNode(Tag.STR, text, first.getStartMark(), first.getEndMark(), first.getScalarStyle());
    }
}
