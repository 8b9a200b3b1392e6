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
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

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

    @Test
    void everyFlagIsListed() throws IOException {
        List<String> rows = rowsOf("write_bw.md");
        assertThat(new CommandLine(new WriteBwCommand()).getCommandSpec().options())
                .allMatch(option ->
                        rows.stream().anyMatch(row -> row.matches("\\| `" + option.shortestName() + "[ `].*")));
    }

    private static List<String> rowsOf(String page) throws IOException {
        return Files.readAllLines(Path.of("..", "docs", page)).stream()
                .filter(line -> line.startsWith("| `"))
                .toList();
    }
}
