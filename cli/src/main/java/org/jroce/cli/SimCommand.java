package org.jroce.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Locale;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.StudyRunner;
import org.jroce.fabric.scenario.BuiltIn;
import org.jroce.linux.sys.LibC;
import org.jroce.report.Cells;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce sim}. */
@Command(
        name = "sim",
        sortOptions = false,
        description = "Simulate NICs and switches with ECN and PFC, in virtual time.")
final class SimCommand extends Subcommand {
    private static final int MAX_THREADS = 1024;

    @Parameters(
            paramLabel = "SCENARIO",
            arity = "0..1",
            description = "A YAML file, or a built-in name. Without one, they are listed.")
    private @Nullable String scenario;

    @Option(names = "--show", description = "Print a built-in scenario, as a start for your own.")
    private boolean show;

    @Mixin
    private StudyFlags choices = new StudyFlags();

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Run this many cases or points at once (default: one on each core).")
    private int threads = Runtime.getRuntime().availableProcessors();

    @Mixin
    private SimOutputFlags output = new SimOutputFlags();

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        if (scenario == null) {
            Flags.require(
                    commandLine().getParseResult().matchedOptions().isEmpty(),
                    "name a scenario. 'jroce sim' alone lists the built-in ones");
            BuiltIn.NAMES.forEach(name ->
                    console.out().printf("%-17s %s%n", name, BuiltIn.read(name).get("title")));
        } else if (show) {
            console.out().print(new String(BuiltIn.text(scenario), UTF_8));
            console.out().flush();
        } else {
            run(scenario, console);
        }
        return 0;
    }

    private void run(String source, Console console) throws InterruptedException {
        Flags.range("--threads", threads, 1, MAX_THREADS);
        Study study = Study.of(source, BuiltIn.fileOrBuiltIn(source), choices.read());
        output.check(Path.of(source));
        Capture.Request capture = output.capture();
        StandardOutput.watchUntilFirstWrite(console.out());
        long startNs = System.nanoTime();
        StudyResult result;
        try (ProgressBar bar =
                new ProgressBar(isTerminal() ? console.err() : Console.silent().err())) {
            result = new StudyRunner(study, threads, capture, bar).run();
        }
        double seconds = (System.nanoTime() - startNs) / 1e9;
        output.write(result, console);
        long packets = result.cases().stream()
                .mapToLong(each -> each.result().dataPackets())
                .sum();
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        console.notice(String.format(Locale.ROOT, "took %.1f s", seconds)
                + (study.isSweep()
                        ? ""
                        : ", at " + Cells.count(Math.round(packets / seconds)) + " data packets a second"));
    }

    private static boolean isTerminal() {
        return System.getProperty("os.name").equals("Linux")
                ? LibC.get().isatty(2) == 1
                : System.getenv("TERM") != null;
    }
}
