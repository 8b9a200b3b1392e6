package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.cc.DcqcnParameter;
import org.jroce.core.observe.Counter;
import org.jroce.exercise.parts.Exercises;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.scenario.BuiltIn;
import org.jroce.learn.Lesson;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.Transcript;
import org.jroce.learn.lessons.Lessons;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

    @ParameterizedTest
    @CsvSource({
        "write_bw,perftest.md",
        "rping,rping.md",
        "run,run.md",
        "stat,diagnosis.md",
        "doctor,diagnosis.md",
        "sim,sim.md",
        "inspect,inspect.md",
        "check,check.md",
        "learn,learn.md",
        "exercise,exercises.md",
        "switch,switch.md",
        "net,net.md",
        "qp,qp.md",
        "import,import.md",
        "gen,gen.md"
    })
    void everyFlagIsListed(String command, String page) throws IOException {
        String text = Files.readString(Path.of("..", "docs", page));
        CommandLine named = Main.commandLine().getSubcommands().get(command);
        assertThat(Stream.concat(Stream.of(named), named.getSubcommands().values().stream())
                        .flatMap(each -> each.getCommandSpec().options().stream()))
                .filteredOn(option -> !option.usageHelp() && !option.hidden())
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
                    .hasSize(8);
        }
    }

    @ParameterizedTest
    @CsvSource({"debugger.md,25", "architecture.md,5"})
    void everyMethodThatAPageNamesIsThere(String page, int atLeast) throws IOException {
        JavaClasses classes = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("org.jroce");
        List<MatchResult> named = Pattern.compile("`((?:[a-z]+\\.)?[A-Z]\\w+)\\.([a-z]\\w+)`")
                .matcher(Files.readString(Path.of("..", "docs", page)))
                .results()
                .toList();
        assertThat(named).hasSizeGreaterThanOrEqualTo(atLeast);
        assertThat(named)
                .filteredOn(name -> classes.stream()
                        .filter(type -> type.getName().endsWith("." + name.group(1)))
                        .flatMap(type -> type.getMembers().stream())
                        .noneMatch(member -> member.getName().equals(name.group(2))))
                .map(MatchResult::group)
                .isEmpty();
    }

    @Test
    void everyExerciseIsListed() throws IOException {
        List<String> rows = rowsOf("exercises.md");
        assertThat(Exercises.ALL)
                .allMatch(each -> rows.stream()
                        .anyMatch(row -> row.startsWith(
                                "| `" + each.name() + "` | " + each.title() + " | `" + each.fileName())));
    }

    @Test
    void theReadmesLadderIsARealOne() throws Exception {
        assertThat(Path.of("..", "README.md"))
                .content()
                .contains(Transcript.ladder(
                        Lessons.named("loss").run(StudentChoices.NONE).steps()));
    }

    @Test
    void everyLessonIsListedAndEveryOneThatIsPointedToExists() throws IOException {
        assertThat(rowsOf("learn.md"))
                .containsAll(Lessons.ALL.stream()
                        .map(lesson -> "| `" + lesson.name() + "` | " + lesson.title() + " |")
                        .toList());
        String text = Files.readString(Path.of("..", "docs", "misconceptions.md"))
                + Lessons.ALL.stream()
                        .flatMap(lesson -> lesson.explanation().stream())
                        .collect(Collectors.joining(" "));
        assertThat(Pattern.compile("(?:`|'jroce )(learn|sim) ([a-z-]+)")
                        .matcher(text)
                        .results())
                .hasSizeGreaterThan(12)
                .allSatisfy(pointer -> assertThat(
                                pointer.group(1).equals("sim")
                                        ? BuiltIn.NAMES
                                        : Lessons.ALL.stream().map(Lesson::name).toList())
                        .contains(pointer.group(2)));
    }

    private static List<String> rowsOf(String page) throws IOException {
        return Files.readAllLines(Path.of("..", "docs", page)).stream()
                .filter(line -> line.startsWith("| `"))
                .toList();
    }
}
