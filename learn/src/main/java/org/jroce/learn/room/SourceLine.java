package org.jroce.learn.room;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A place in jroce's own code. The jar carries the sources of the engine and of the switch.
 *
 * @param line from 1; 0 for the method as a whole
 */
public record SourceLine(String className, String method, int line) {
    /**
     * A whole method, with the comment above it.
     *
     * @param firstLine the number of the first of the lines, from 1
     */
    public record Excerpt(String file, int firstLine, List<String> lines) {}

    /** Such as {@code SelectiveSender.Resender}. */
    public String typeName() {
        return StringUtils.substringAfterLast(className, '.').replace('$', '.');
    }

    /** The formatter puts a method's closing brace below its first word, so no parser is needed. */
    public Excerpt excerpt() {
        String file = StringUtils.substringBefore(className, '$').replace('.', '/') + ".java";
        List<String> lines = read(file);
        String name = method.equals("<init>") ? typeName().replaceAll(".*\\.", "") : method;
        Pattern declaration = Pattern.compile("( {4}| {8})(?!return|if |throw)([\\w@][^=(]* )?" + name + "\\(.*[^;]");
        int start = line == 0 ? lines.size() - 1 : line - 1;
        while (!declaration.matcher(lines.get(start)).matches()) {
            start--;
        }
        String closingBrace = lines.get(start).replaceAll("\\S.*", "}");
        int end = start + lines.subList(start, lines.size()).indexOf(closingBrace);
        while (lines.get(start - 1).matches(" *(/\\*\\*|\\*|@).*")) {
            start--;
        }
        return new Excerpt(
                file,
                start + 1,
                String.join("\n", lines.subList(start, end + 1))
                        .stripIndent()
                        .lines()
                        .toList());
    }

    private static List<String> read(String file) {
        try (InputStream in = requireNonNull(SourceLine.class.getResourceAsStream("/sources/" + file), file)) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
