package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.cc.DcqcnParameter;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.scenario.BuiltIn;
import org.jroce.fabric.study.Study;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The docs' tables say what the code does. */
class DocsTest {
    @Test
    void everyCounterIsListedWithItsMeaning() throws IOException {
        assertThat(rowsOf("counters.md"))
                .isEqualTo(Stream.of(Counter.values())
                        .map(counter -> "| `" + counter.label() + "` | " + counter.meaning() + " |")
                        .toList());
    }

    @Test
    void everyDcqcnParameterIsListedWithItsPresets() throws IOException {
        assertThat(rowsOf("congestion.md"))
                .containsAll(Stream.of(DcqcnParameter.values())
                        .map(parameter -> DcqcnParameter.PRESETS.stream()
                                .map(parameter::valueIn)
                                .collect(Collectors.joining(
                                        " | ", "| `" + parameter.label() + "` | ", " | " + parameter.meaning() + " |")))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "write_bw,perftest.md",
        "rping,rping.md",
        "stat,diagnosis.md",
        "doctor,diagnosis.md",
        "sim,sim.md",
        "inspect,inspect.md",
        "check,check.md",
        "switch,switch.md"
    })
    void everyFlagIsListed(String command, String page) throws IOException {
        String text = Files.readString(Path.of("..", "docs", page));
        assertThat(Main.commandLine()
                        .getSubcommands()
                        .get(command)
                        .getCommandSpec()
                        .options())
                .filteredOn(option ->
                        !option.usageHelp() && !ForeignFlags.REFUSED.toString().contains(option.longestName()))
                .allMatch(option -> text.contains("`" + option.shortestName() + "`")
                        || text.contains("`" + option.shortestName() + " "));
    }

    @Test
    void everyDropReasonAndBuiltInScenarioIsListed() throws IOException {
        List<String> rows = Stream.concat(rowsOf("sim.md").stream(), rowsOf("switch.md").stream())
                .toList();
        assertThat(DropReason.values())
                .allMatch(reason -> rows.contains("| `" + reason.label() + "` | " + reason.meaning() + " |"));
        assertThat(BuiltIn.NAMES).allMatch(name -> rows.stream().anyMatch(row -> row.startsWith("| `" + name + "` |")));
    }

    @Test
    void theScenariosOfThePublishedResultsAreValid() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("..", "docs", "published"))) {
            assertThat(files.map(file -> Study.of("", YamlReader.read(file), Study.Choices.NONE)))
                    .hasSize(6);
        }
    }

    private static List<String> rowsOf(String page) throws IOException {
        return Files.readAllLines(Path.of("..", "docs", page)).stream()
                .filter(line -> line.startsWith("| `"))
                .toList();
    }
}
