package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The archive, unpacked outside the checkout, on every JDK of this machine. */
class ArchiveIT {
    private static final Path JDKS = Path.of("/usr/lib/jvm");
    private static final Pattern FEATURE_RELEASE = Pattern.compile("(?m)^JAVA_VERSION=\"(\\d+)");

    private static String version;
    private static Path home;

    @TempDir
    Path directory;

    @BeforeAll
    static void unpack(@TempDir Path parent) throws IOException {
        Archive archive = Archive.unpackIn(Files.createDirectory(parent.resolve("with a space")));
        version = archive.version();
        home = archive.home();
    }

    static Set<Path> jdks() throws IOException {
        List<Path> candidates = new ArrayList<>();
        if (Files.isDirectory(JDKS)) {
            try (Stream<Path> entries = Files.list(JDKS)) {
                entries.filter(jdk -> Files.isExecutable(jdk.resolve("bin/java")))
                        .filter(jdk -> Files.isReadable(jdk.resolve("release")))
                        .forEach(candidates::add);
            }
        }
        Set<Path> jdks = new TreeSet<>();
        jdks.add(Path.of(System.getProperty("java.home")).toRealPath());
        for (Path jdk : candidates) {
            Matcher release = FEATURE_RELEASE.matcher(Files.readString(jdk.resolve("release")));
            if (release.find() && Integer.parseInt(release.group(1)) >= 17) {
                jdks.add(jdk.toRealPath());
            }
        }
        return jdks;
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void itPrintsItsVersionAndItsCompletionScript(Path jdk) {
        assertThat(quiet(Program.run(on(jdk), launcher(), "--version"))).isEqualTo("jroce " + version + "\n");
        assertThat(quiet(Program.run(on(jdk), launcher(), "completion"))).contains("complete -F _complete_jroce");
    }

    /** This uses the checkout, since Java 17 archives no classes from a path with a space. */
    @ParameterizedTest
    @MethodSource("jdks")
    void itStartsFromAClassArchiveOfItsOwn(Path jdk) {
        String classes = quiet(Program.run(on(jdk), "JROCE_JAVA_OPTS=-Xlog:class+load", Jroce.LAUNCHER, "--version"));

        assertThat(classes).contains("org.jroce.cli.Main source: shared objects file");
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void itRunsTheDemo(Path jdk) {
        try (Namespace host = Namespace.create("archive")) {
            assertThat(quiet(host.run(on(jdk), launcher(), "demo"))).contains("veth pair", "all intact");
        }
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void itRunsAProgramOnItsOwnDevice(Path jdk) {
        RunningService.requireLibrary();
        Needs.programs("ibv_devinfo");
        assertThat(quiet(Program.run(on(jdk), launcher(), "run", "ibv_devinfo")))
                .contains("jroce0", "PORT_ACTIVE");
    }

    /** These load libraries that the demo does not: those for Unix sockets, histograms and JSON. */
    @ParameterizedTest
    @MethodSource("jdks")
    void aLinkNamedAfterPerftestRunsThatTestAndStatSeesIt(Path jdk) throws IOException {
        Path link = Files.createSymbolicLink(
                Files.createTempDirectory(home.getParent(), "links").resolve("ib_send_lat"), launcher());
        List<String> flags = Program.words("-d lo -n 10 --warm_up 0 --no_live" + Jroce.LONG_TIMEOUTS);
        try (Namespace host = Namespace.create("archive")) {
            Program server = host.start(on(jdk), link, flags).awaitOutput("listening");

            assertThat(quiet(host.run(on(jdk), launcher(), "stat"))).startsWith("lo, process " + server.pid());
            quiet(host.run(on(jdk), link, flags, "--out_json", "--hlog", "run.hlog", "127.0.0.1"));

            assertThat(server.await().succeeded().err()).matches("jroce: listening .*\n");
        }
        assertThat(JsonOutput.of(directory.resolve("perftest_out.json"))
                        .at("/settings/test")
                        .asText())
                .isEqualTo("send_lat");
    }

    @Test
    void itsScriptCompletesCommandsAndFlags() {
        assertThat(completions("jroce", "write_")).containsExactlyInAnyOrder("write_bw", "write_lat");
        assertThat(completions("jroce", "read_bw", "--rate_"))
                .containsExactlyInAnyOrder("--rate_limit", "--rate_units");
        assertThat(completions("jroce", "stat", "--j")).containsExactly("--json");
    }

    /** Calls the function that the script registers, as bash does on a tab. */
    private static List<String> completions(String... words) {
        String script = """
                source "$0"
                compopt() { :; } # It works only after a real tab.
                COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
                [[ $(complete -p jroce) =~ -F\\ ([a-z_]+) ]] && "${BASH_REMATCH[1]}"
                printf '%s\\n' "${COMPREPLY[@]}"
                """;
        Path file = home.resolve("share/bash-completion/completions/jroce");
        return quiet(Program.run("bash", "-c", script, file, List.of(words)))
                .lines()
                .toList();
    }

    private List<String> on(Path jdk) {
        return List.of(
                "env",
                "-C",
                directory.toString(),
                "JAVA_HOME=" + jdk,
                "JROCE_JAVA_OPTS=",
                "JROCE_RUNTIME_DIR=" + directory.resolve("run"));
    }

    private static Path launcher() {
        return home.resolve("bin/jroce");
    }

    private static String quiet(ProgramResult result) {
        assertThat(result.succeeded().err()).as("%s", result).isEmpty();
        return result.out();
    }
}
