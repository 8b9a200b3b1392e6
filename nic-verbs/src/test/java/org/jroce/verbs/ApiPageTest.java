package org.jroce.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs the examples of the API page, and compares what they print with what the page says they do. */
@Timeout(300)
class ApiPageTest {
    private static final Pattern BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern PRINTS = Pattern.compile("// prints (.*)");
    private static final String JVM_FLAG = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

    /** Later examples take the place of this line of the first, and so use its connection. */
    private static final String INSERTION_POINT = "    // The examples below go here.\n";

    @TempDir
    Path folder;

    @Test
    void theExamplesPrintWhatThePageSays() throws Exception {
        List<String> blocks = examples();
        assertThat(blocks).hasSizeGreaterThan(3).first().asString().contains(INSERTION_POINT);
        String rest =
                blocks.stream().skip(1).map(block -> "{\n" + block + "}\n").collect(Collectors.joining());
        String program = blocks.get(0).replace(INSERTION_POINT, rest);

        assertThat(run(program, JVM_FLAG).lines())
                .containsExactlyElementsOf(PRINTS.matcher(program)
                        .results()
                        .map(match -> match.group(1))
                        .toList());
    }

    @Test
    void aProgramThatForgetsTheJvmFlagIsToldWhichItIs() throws Exception {
        assertThat(run(examples().get(0), "-Xshare:auto"))
                .contains("jroce needs the JVM option --add-opens java.base/jdk.internal.misc=ALL-UNNAMED");
    }

    private static List<String> examples() throws IOException {
        return BLOCK.matcher(Files.readString(Path.of("..", "docs", "api.md")))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private String run(String body, String jvmFlag) throws Exception {
        Path source = Files.writeString(folder.resolve("Example.java"), """
                import java.net.*;
                import java.nio.*;
                import java.time.Duration;
                import java.util.*;
                import org.jroce.verbs.*;
                class Example { public static void main(String[] args) throws Exception { %s } }
                """.formatted(body));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = new ProcessBuilder(
                        java, jvmFlag, "-cp", System.getProperty("java.class.path"), source.toString())
                .redirectErrorStream(true);
        // A JVM announces these in its output.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }
}
