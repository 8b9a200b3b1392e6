package org.jroce.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.perf.plan.Plan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Each of perftest's options works, is ignored, or is refused for the hardware that it needs. */
class PerftestOptionsTest {
    /** Making one takes a fifth of a second. Each parse starts from the defaults again. */
    private static final CommandLine JROCE = Main.commandLine();

    /** These act outside the plan. Wire tests show most of them at work. */
    private static final Set<String> NOT_IN_THE_PLAN =
            Set.of("--ib-dev", "--events", "--help", "--version", "--pin_cores", "--ipv6-addr");

    /** @param line what must be there for the option to mean anything */
    record Option(String verdict, List<String> names, String value, String line) {
        static Option parse(String text) {
            String[] parts = text.split(" \\| ", -1);
            String[] words = parts[0].split(" ", -1);
            return new Option(
                    words[0],
                    List.of(words[1].split(",", -1)),
                    words.length > 2 ? " " + words[2] : "",
                    parts.length > 1 ? parts[1] : "write_bw");
        }
    }

    static Stream<Option> options() throws IOException {
        return linesOf("/perftest-options.txt").map(Option::parse);
    }

    static Stream<String> commandLines() throws IOException {
        return linesOf("/perftest-command-lines.txt");
    }

    @Test
    void theListIsWhole() throws IOException {
        List<String> names = options().flatMap(option -> option.names.stream()).toList();
        assertThat(names).containsAll(PerftestLongFlags.NAMES);
        assertThat("wypdimsntuSxcqIoMrQAlDfBTLEJjKkXWaFegzRvhbNVCHUOZP".split(""))
                .allMatch(letter -> names.contains("-" + letter));
    }

    @ParameterizedTest
    @MethodSource("options")
    void eachHasItsVerdict(Option option, @TempDir Path folder) throws IOException {
        String file = Files.writeString(folder.resolve("words"), "0x01020304").toString();
        String line = option.line.replace("FILE", file);
        Plan without = planOf(line);
        for (String name : option.names) {
            String with = line + " " + name + option.value.replace("FILE", file);
            if (option.verdict.equals("refused")) {
                assertThatThrownBy(() -> planOf(with)).hasMessageContaining("because it needs a");
            } else if (option.verdict.equals("ignored")) {
                assertThat(planOf(with)).isEqualTo(without);
            } else if (option.names.stream().anyMatch(NOT_IN_THE_PLAN::contains)) {
                assertThat(requireNonNull(commandOf(with).commandLine().getCommandSpec())
                                .findOption(name)
                                .hidden())
                        .isFalse();
            } else {
                assumeTrue(!name.matches("-C|.*cycles")
                        || Files.readString(Path.of("/proc/cpuinfo")).contains("cpu MHz"));
                assertThat(planOf(with)).isNotEqualTo(without);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("commandLines")
    void aPublishedCommandLineIsAccepted(String line) {
        assertThat("ib_" + planOf(line).test().testName()).isEqualTo(line.split(" ", -1)[0]);
    }

    @Test
    void flowLabelsMayBeHexadecimal() {
        assertThat(planOf("write_bw --flow_label=16383,0x12345").path().flowLabels())
                .containsExactly(16_383, 0x12345);
    }

    @Test
    void moreReadsThanTheDeviceHasMeansAllThatItHas() {
        assertThat(planOf("read_bw -o 255").tuning().outstandingReads()).isEqualTo(128);
    }

    private static Plan planOf(String line) {
        return commandOf(line).plan(false, false);
    }

    private static TestCommand commandOf(String line) {
        return (TestCommand)
                JROCE.parseArgs(line.split(" ", -1)).subcommand().commandSpec().userObject();
    }

    private static Stream<String> linesOf(String resource) throws IOException {
        try (InputStream in = PerftestOptionsTest.class.getResourceAsStream(resource)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().filter(line -> !line.startsWith("#"));
        }
    }
}
