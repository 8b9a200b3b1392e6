package org.jroce.check;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads checks that are written as packet traces. */
public final class Script {
    private static final int MAX_BYTES = 1 << 18;
    private static final int MAX_CHECKS = 200;

    private final List<Check> checks = new ArrayList<>();
    private List<Trace.TraceStep> steps = new ArrayList<>();
    private @Nullable PeerRole peer;
    private String name = "";
    private String rule = "";

    private Script() {}

    static List<Check> builtIn(String name) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(name + ".checks"))) {
            return parse(name, in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @throws IllegalArgumentException with the file and the line */
    public static List<Check> read(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return parse(file.toString(), in.readNBytes(MAX_BYTES + 1));
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + e.getMessage(), e);
        }
    }

    static List<Check> parse(String source, byte[] bytes) {
        if (bytes.length > MAX_BYTES) {
            throw new IllegalArgumentException(source + " is larger than " + (MAX_BYTES >> 10) + " KiB");
        }
        Script script = new Script();
        List<String> lines = new BufferedReader(new UnicodeReader(new ByteArrayInputStream(bytes)))
                .lines()
                .toList();
        int number = 0;
        try {
            for (String line : lines) {
                number++;
                script.take(line.replaceFirst("(^|\\h)#.*", "")
                        .replaceAll("\\h+", " ")
                        .strip());
            }
            script.finishCheck();
            require(!script.checks.isEmpty(), "there is no check in it");
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(source + ":" + number + ": " + e.getMessage(), e);
        }
        return script.checks;
    }

    private void take(String line) {
        String word = line.matches("[<>].*") ? line.substring(0, 1) : StringUtils.substringBefore(line, " ");
        String rest = line.substring(word.length()).strip();
        require(List.of("", "peer", "check").contains(word) || !name.isEmpty(), "a line 'check NAME' must come first");
        switch (word) {
            case "" -> {}
            case "peer" -> {
                finishCheck();
                peer = PeerRole.parse(rest);
            }
            case "check" -> {
                finishCheck();
                require(peer != null, "a line such as 'peer write responder' must come before the first check");
                require(
                        rest.matches("[a-z0-9][a-z0-9-]{0,59}"),
                        "a check's name is made of small letters, digits and hyphens");
                name = rest;
            }
            case "rule" -> rule = (rule + " " + rest.replaceAll("\\p{Cntrl}", " ")).strip();

            case ">" -> steps.add(Trace.Send.parse(rest, steps));
            case "<" ->
                steps.add(rest.startsWith("no ") ? Trace.Absence.parse(rest.substring(3)) : Trace.Expect.parse(rest));
            case "wait" -> steps.add(Trace.Wait.parse(rest));
            default -> throw new IllegalArgumentException("a line starts with peer, check, rule, wait, > or <");
        }
    }

    private void finishCheck() {
        if (name.isEmpty()) {
            return;
        }
        require(
                !rule.isEmpty()
                        && steps.stream()
                                .anyMatch(step -> step instanceof Trace.Expect || step instanceof Trace.Absence),
                name + " needs a rule, and a line that starts with <");
        require(checks.size() < MAX_CHECKS, "a file may have at most " + MAX_CHECKS + " checks");

        checks.add(new Check(name, rule, requireNonNull(peer), 1, new Trace.Steps(steps)));
        steps = new ArrayList<>();
        name = "";
        rule = "";
    }

    static void require(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }
}
