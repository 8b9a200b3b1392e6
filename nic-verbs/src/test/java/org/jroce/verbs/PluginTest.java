package org.jroce.verbs;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.jroce.cc.ControllerFailure;
import org.jroce.cc.api.Controller;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plug-ins as users write and pack them. */
class PluginTest {
    private static final String HEAD = "import org.jroce.cc.api.*;\n";

    @TempDir
    Path folder;

    private static String example() throws IOException {
        return Files.readString(Path.of("..", "docs", "algorithms.md"))
                .split("```java\n", -1)[1]
                .split("```", -1)[0];
    }

    private CongestionAlgorithm load(String file, String text) throws IOException {
        return CongestionAlgorithm.load(Files.writeString(folder.resolve(file), text));
    }

    /** Returns how often the algorithm cut its limits during one long WRITE. */
    private static long cutsOf(CongestionAlgorithm algorithm) {
        VirtualConnection link = new VirtualConnection(
                Transport.RC,
                1,
                options -> options.congestionAlgorithm(algorithm).pathMtu(256));
        SendRequest write = link.near.writeTo(link.far).buffer(link.near.region, 0, (int) link.near.region.length());
        assertThat(link.perform(link.near, write)).isEqualTo(CompletionStatus.SUCCESS);
        return link.pair.count(0, "rp_rate_decreases");
    }

    @Test
    void theDocsExampleIsShortAndTakesItsParameter() throws IOException {
        assertThat(example().lines()).hasSizeLessThan(40);
        CongestionAlgorithm aimd = load("Aimd.java", example());
        assertThat(aimd.name()).isEqualTo("aimd");
        assertThat(cutsOf(aimd.with(Map.of("limit", "1us")))).isGreaterThan(cutsOf(aimd));
    }

    @Test
    void aFileFromWindowsWithAnotherNameAndAPackageLoads() throws IOException {
        String text = "\uFEFFpackage lab.cc; // \u03b1\r\n" + example().replace("\n", "\r\n");
        assertThat(load("my plug-in (2).JAVA", text).name()).isEqualTo("aimd");
    }

    @Test
    void aChangedCopyOfABuiltInAlgorithmIsTheOneThatRuns() throws IOException {
        String source = Files.readString(Path.of("../nic-cc/src/main/java/org/jroce/cc/algorithm/Dctcp.java"));
        CongestionAlgorithm copy = load("Dctcp.java", source.replace("\"g\"", "\"gain\""));
        assertThat(copy.with(Map.of("gain", "1/2")).parameters()).containsOnlyKeys("gain");
    }

    @Test
    void aJarLoads() throws IOException {
        Path source = Files.writeString(folder.resolve("Aimd.java"), "package org.jroce.cc.algorithm;" + example());
        String classes = folder.resolve("classes").toString();
        Path jar = folder.resolve("aimd.jar");
        String api = Controller.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(System.out, System.err, "-proc:none", "-cp", api, "-d", classes, source.toString());
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cf", jar.toString(), "-C", classes, ".");
        assertThat(cutsOf(CongestionAlgorithm.load(jar).with(Map.of("limit", "1us"))))
                .isGreaterThan(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "A.java|class A implements Controller { int x = y; }|A.java:2: cannot find symbol",
                "A.java|class A {}|implements org.jroce.cc.api.Controller, and has none",
                "A.java|class A implements Controller {} class B extends A {}|and has [A, B]",
                "A.java|class A implements Controller { A(int x) {} }|takes a ControllerSetup or nothing",
                "A.java|class A implements Controller { int x = 1 / 0; }|/ by zero in <init> (A.java:2)",
                "A.java|class Dcqcn implements Controller {}|the name dcqcn is taken",
                "A.jar|text|it is no jar",
                "A.class|text|one .java file or a .jar"
            })
    void aBadPluginSaysWhy(String file, String text, String message) {
        assertThatThrownBy(() -> load(file, HEAD + text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aFileInAnotherEncodingSaysSo() throws IOException {
        Path file = Files.writeString(folder.resolve("Aimd.java"), example(), UTF_16);
        assertThatThrownBy(() -> CongestionAlgorithm.load(file)).hasMessageContaining("not UTF-8");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "void onAck(Ack ack, long nowNs) { ack.hops().get(0); }|in onAck (A.java:2)",
                "double rateBps() { return 0.0 / 0; }|a gave NaN as its rate"
            })
    void aPluginThatFailsWhileItRunsIsNamed(String method, String message) throws IOException {
        CongestionAlgorithm faulty = load("A.java", HEAD + "class A implements Controller { public " + method + " }");
        assertThatThrownBy(() -> cutsOf(faulty))
                .isInstanceOf(ControllerFailure.class)
                .hasMessageContaining(message);
    }
}
