package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The library and the service on the NIC in memory, judged by the cases in {@code run/src/it/c} and by rdma-core's
 * tests.
 */
class RunVerbsIT {
    private static final Path SOURCES = Jroce.ROOT.resolve("run/src/it/c");

    /** The cases that need a service of their own, and the shell text that starts it. */
    private static final Map<String, String> OWN_SERVICE = Map.of(
            "dead_service_gives_errors", "\"$@\"; test $? = 1",
            "killed_program_is_cleaned_up", "\"$@\"",
            "posts_and_polls_make_no_system_call", "\"$@\"",
            "greedy_programs_leave_the_service_standing", "ulimit -n 256; JROCE_JAVA_OPTS=-Xmx64m \"$@\"",
            "full_standard_error_stops_nothing", "mkfifo \"$3.pipe\"; \"$@\" 2<>\"$3.pipe\"");

    private static Path cases;
    private static RunningService shared;

    @BeforeAll
    static void open(@TempDir Path folder) {
        cases = compile(folder);
        shared = new RunningService();
    }

    static Path compile(Path folder, String... flags) {
        RunningService.requireLibrary();
        Needs.programs("cc");
        Path library = Jroce.ROOT.resolve("run/src/main/c");
        Path cases = folder.resolve("cases");
        Program.run(
                        Program.words("cc -std=gnu2x -D_GNU_SOURCE -O1 -Wall -Wextra -Werror -pthread -o"),
                        cases,
                        List.of(flags),
                        "-I",
                        library,
                        Stream.of("fixture.c", "verbs-cases.c", "newer-cases.c", "abuse-cases.c", "wire-cases.c")
                                .map(SOURCES::resolve)
                                .toList(),
                        library.resolve("ring.c"),
                        "-libverbs",
                        "-lrdmacm")
                .succeeded();
        return cases;
    }

    @AfterAll
    static void close() {
        if (shared != null) {
            try (RunningService run = shared) {
                run.endPrograms();
                assertThat(run.finish().succeeded().err()).doesNotContain("Exception", "loses the device:");
            }
        }
    }

    static Stream<String> names() throws IOException {
        String text = Files.readString(SOURCES.resolve("verbs-cases.c"))
                + Files.readString(SOURCES.resolve("newer-cases.c"))
                + Files.readString(SOURCES.resolve("abuse-cases.c"));
        return Pattern.compile("CASE\\((\\w+)\\)").matcher(text).results().map(match -> match.group(1));
    }

    @ParameterizedTest
    @MethodSource("names")
    void holds(String name) {
        ProgramResult result = OWN_SERVICE.containsKey(name)
                ? Program.run("bash", "-c", OWN_SERVICE.get(name), "bash", Jroce.LAUNCHER, "run", cases, name)
                : shared.start(cases, name).await();

        assertThat(result.succeeded().out()).isEqualTo(name + " holds\n");
    }

    @Test
    void aRefusalExplainsItselfUnlessToldToBeQuiet() {
        assertThat(Program.run(Jroce.LAUNCHER, "run", cases, "mistakes_get_their_errno")
                        .succeeded()
                        .err())
                .contains(
                        "modify_qp: a QP cannot go from RESET to RTS",
                        "also needs [IBV_QP_ACCESS_FLAGS, IBV_QP_PKEY_INDEX, IBV_QP_PORT]");
        assertThat(Program.run(Jroce.LAUNCHER, "run", "-q", cases, "mistakes_get_their_errno")
                        .succeeded()
                        .err())
                .isEmpty();
    }

    @Test
    void rdmaCoresTestsPassOrSkipAsTheDocsSay() throws IOException {
        Needs.python();
        Needs.programs("ip");
        Needs.that(Files.isDirectory(Jroce.CACHE.resolve("pyverbs")), "needs tools/rdma-core-tests --fetch");
        String docs = Files.readString(Jroce.ROOT.resolve("docs/run.md"));

        String report = shared.start(Jroce.ROOT.resolve("tools/rdma-core-tests"))
                .await()
                .succeeded()
                .err();

        Matcher totals =
                Pattern.compile("Ran 170 tests .*\\s+OK \\(skipped=(\\d+)\\)").matcher(report);
        assertThat(totals.find()).as(report).isTrue();
        assertThat(170 - Integer.parseInt(totals.group(1))).isGreaterThanOrEqualTo(127);
        assertThat(Pattern.compile("\\(tests\\.(\\w+)\\.[^)]*\\)[^(]* skipped ")
                        .matcher(report)
                        .results())
                .isNotEmpty()
                .allMatch(skip -> docs.contains("`" + skip.group(1) + "`"));
    }
}
