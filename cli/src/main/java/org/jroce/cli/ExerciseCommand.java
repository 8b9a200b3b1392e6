package org.jroce.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.grading.FolderGrade;
import org.jroce.exercise.grading.GraderProcess;
import org.jroce.exercise.grading.Handout;
import org.jroce.exercise.parts.Exercises;
import org.jroce.fabric.document.Entry;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jroce.report.Json;
import org.jroce.report.RunFailure;
import org.jroce.report.Shell;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce exercise}. Without a further command, it lists the exercises. */
@Command(
        name = "exercise",
        synopsisSubcommandLabel = "COMMAND",
        description = "Write a part of the NIC yourself, and have it graded.",
        subcommands = {
            ExerciseCommand.ExerciseList.class,
            ExerciseCommand.ExerciseStart.class,
            ExerciseCommand.ExerciseGrade.class
        })
final class ExerciseCommand extends Subcommand {
    @Override
    public Integer call() {
        return list(console());
    }

    private static int list(Console console) {
        console.out().println(Exercises.list());
        console.notice(
                "begin with: jroce exercise start " + Exercises.ALL.get(0).name() + " FOLDER");
        return 0;
    }

    @Command(name = "list", description = "List the exercises.")
    static final class ExerciseList extends Subcommand {
        @Override
        public Integer call() {
            return list(console());
        }
    }

    @Command(name = "start", description = "Write an exercise's task and skeleton into a folder.")
    static final class ExerciseStart extends Subcommand {
        @Parameters(index = "0", paramLabel = "NAME", description = "The exercise's name or number.")
        private String name = "";

        @Parameters(
                index = "1",
                paramLabel = "FOLDER",
                description = "It is made if it is not there. No file is replaced.")
        private Path folder = Path.of("");

        @Override
        public Integer call() {
            Exercise exercise = Exercises.named(name);
            Flags.require(!Files.isRegularFile(folder), folder + " is a file, not a folder");
            try {
                Handout.write(exercise, folder);
            } catch (IOException e) {
                throw new RunFailure("cannot write to " + folder + ": " + e, e);
            }
            console()
                    .out()
                    .println("Read " + folder.resolve("TASK.md") + ", and write " + folder.resolve(exercise.fileName())
                            + ".\nThen: jroce exercise grade " + Shell.quote(folder.toString()));
            return 0;
        }
    }

    @Command(
            name = "grade",
            sortOptions = false,
            description = "Compile a folder, and judge it. The status is 0 only for full marks.")
    static final class ExerciseGrade extends Subcommand {
        @Parameters(paramLabel = "FOLDER", arity = "0..1", description = "Where the solution is (default: here).")
        private Path folder = Path.of(".");

        @Option(
                names = "--exercise",
                paramLabel = "NAME",
                description = "Grade it as this one (default: the one whose file is there).")
        private @Nullable String name;

        @Option(names = "--only", paramLabel = "TEST", split = ",", description = "Run only these tests.")
        private List<String> only = new ArrayList<>();

        @Option(names = "--ladder", description = "Show all packets of every test, and what your code printed.")
        private boolean ladder;

        @Option(names = "--json", description = "Print the scores as JSON.")
        private boolean json;

        @Option(names = "--junit", paramLabel = "FILE", description = "Write them as JUnit XML.")
        private @Nullable Path junit;

        @Option(
                names = "--time-limit",
                paramLabel = "SECONDS",
                description = "The real time that one test may take (default: 10).")
        private String timeLimit = "10";

        @Option(
                names = "--debug",
                paramLabel = "PORT",
                description = "Wait for a debugger on this port of loopback, and set no time limit.")
        private @Nullable Integer debugPort;

        @Override
        public Integer call() throws IOException, InterruptedException {
            Flags.require(
                    Files.isDirectory(folder),
                    Files.exists(folder) ? folder + " is a file; give its folder" : "there is no folder " + folder);
            Exercise exercise = name == null ? Exercises.in(folder) : Exercises.named(name);
            List<String> all =
                    exercise.tests().stream().map(Exercise.GradedTest::name).toList();
            only.forEach(test -> Flags.require(
                    all.contains(test), "--only: there is no test " + Entry.quote(test) + Entry.choices(test, all)));
            ResultFile.requireWritable("--junit", junit);
            Flags.require(junit == null || !junit.toString().endsWith(".java"), "--junit would replace a source file");
            Duration limit = Flags.seconds("--time-limit", timeLimit, Duration.ofSeconds(1), Duration.ofDays(1));
            int port = debugPort == null ? 0 : Flags.range("--debug", (int) debugPort, 1, 65_535);
            if (port != 0) {
                requireFree(port);
                console().notice("attach a debugger to 127.0.0.1:" + port);
            }

            FolderGrade grade = new GraderProcess(
                            exercise, folder, only.isEmpty() ? all : only, port == 0 ? limit : Duration.ofDays(1), port)
                    .grade();
            (json ? console().err() : console().out()).println(grade.toText(ladder));
            if (json) {
                console().out().println(Json.of(grade));
            }
            if (junit != null) {
                ResultFile.write(junit, grade.toJunitXml());
            }
            return grade.fullMarks() ? 0 : Main.FAILED;
        }

        private static void requireFree(int port) {
            try {
                new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            } catch (IOException e) {
                throw new IllegalArgumentException("--debug: cannot listen on port " + port + ": " + e.getMessage(), e);
            }
        }
    }
}
