package org.jroce.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.report.StudyReview;
import org.jroce.fabric.run.RunStore;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.StudyRunner;
import org.jroce.fabric.scenario.BuiltIn;
import org.jroce.fabric.shard.FinishedRuns;
import org.jroce.fabric.shard.Merge;
import org.jroce.fabric.shard.RunsInFolder;
import org.jroce.fabric.shard.RunsInMemory;
import org.jroce.fabric.shard.Shard;
import org.jroce.fabric.shard.ShardFile;
import org.jroce.fabric.shard.StudyKeys;
import org.jroce.fabric.slurm.JobArray;
import org.jroce.fabric.slurm.TaskScript;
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

    @Option(names = "--review", description = "Only look for mistakes in the settings. Exit with 1 if there are any.")
    private boolean review;

    @Mixin
    private StudyFlags choices = new StudyFlags();

    @Mixin
    private AlgorithmFlags algorithm = new AlgorithmFlags();

    @Option(names = "--threads", paramLabel = "N", description = "Use this many threads (default: one for each core).")
    private @Nullable Integer threads;

    @Mixin
    private SimOutputFlags output = new SimOutputFlags();

    @Mixin
    private ClusterFlags cluster = new ClusterFlags();

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        cluster.check(output);
        if (review && scenario != null) {
            return review(scenario, console);
        }
        if (!cluster.merged.isEmpty()) {
            merge(console);
        } else if (scenario == null) {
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

    private int review(String source, Console console) {
        Flags.require(
                !show && !cluster.isGiven() && !output.writesFiles(),
                "--review runs nothing, so it takes only --json and the flags that change the scenario");
        Study study = studyOf(source);
        console.out()
                .println(
                        output.isJson()
                                ? StudyReview.json(study)
                                : StudyReview.text(study.variants(), study.isSweep()));
        return StudyReview.isEmpty(study.variants()) ? 0 : Main.FAILED;
    }

    private void merge(Console console) throws InterruptedException {
        Flags.require(!review, "--review needs a scenario, and takes no --merge");
        Flags.require(
                scenario != null || choices.read().equals(Study.Choices.NONE),
                "--set, --case, --sweep and --seeds need a scenario. --merge needs none of them for shards");
        Flags.require(scenario != null || !output.export.isGiven(), "--export needs the scenario, also with --merge");
        Merge.filesIn(cluster.merged).forEach(file -> output.check("a shard", file));
        output.write(Merge.of(cluster.merged, scenario == null ? null : keysOf(studyOf(scenario))), console);
    }

    private Study studyOf(String source) {
        Study study = algorithm.studyOf(source, BuiltIn.fileOrBuiltIn(source), choices.read());
        output.check("the scenario", Path.of(source));
        return study;
    }

    private static StudyKeys keysOf(Study study) {
        return new StudyKeys(study, Main.versionText());
    }

    private void run(String source, Console console) throws InterruptedException {
        int parallel = threads == null
                ? Runtime.getRuntime().availableProcessors()
                : Flags.range("--threads", threads.intValue(), 1, MAX_THREADS);
        Shard shard = cluster.shard();
        Study study = studyOf(source);
        Capture.Request capture = output.capture();
        Path folder = cluster.folder(source);
        RunsInFolder kept = folder == null ? null : new RunsInFolder(folder, keysOf(study));
        if (shard == null && !study.isSweep() && !StudyReview.isEmpty(study.variants())) {
            console.notice(StudyReview.text(study.variants(), false));
        }
        StandardOutput.watchUntilFirstWrite(console.out());
        long startNs = System.nanoTime();
        if (kept != null) {
            resume(kept, shard, source, console);
        }
        long packets = shard == null
                ? runWhole(study, parallel, capture, kept, console)
                : runShard(shard, study, parallel, kept, console);
        double seconds = (System.nanoTime() - startNs) / 1e9;
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        console.notice(String.format(Locale.ROOT, "took %.1f s", seconds)
                + (study.isSweep() || cluster.slurm || packets == 0
                        ? ""
                        : ", at " + Cells.count(Math.round(packets / seconds)) + " data packets a second"));
    }

    /** Says what is already done, and with --slurm has the cluster do the rest. */
    private void resume(RunsInFolder kept, @Nullable Shard shard, String source, Console console)
            throws InterruptedException {
        Study study = kept.keys().study();
        List<Integer> runs = shard == null ? study.allRuns() : shard.runsOf(study);
        int done = runs.size() - kept.missingOf(runs).size();
        if (done > 0) {
            console.notice("resuming: " + kept.folder() + " holds " + done + " of " + Cells.count(runs.size(), "run"));
        }
        if (cluster.taskKey != null) {
            JobArray.requireUnchanged(kept, cluster.taskKey);
        } else if (cluster.slurm) {
            List<String> words = originalArguments();
            TaskScript script = cluster.script(source, words.subList(1, words.size()), threads);
            new JobArray(kept, script, cluster.maxTasks(), console).finish();
        }
    }

    /** Returns the number of data packets that were simulated. */
    private long runWhole(
            Study study, int parallel, Capture.@Nullable Request capture, @Nullable RunStore kept, Console console)
            throws InterruptedException {
        StudyRunner runner;
        StudyResult result;
        try (ProgressBar bar = progressBar(console)) {
            runner = new StudyRunner(study, parallel, capture, kept == null ? RunStore.NONE : kept, bar);
            result = runner.run();
        }
        output.write(result, console);
        return runner.dataPackets();
    }

    private long runShard(Shard shard, Study study, int parallel, @Nullable RunsInFolder kept, Console console)
            throws InterruptedException {
        StudyKeys keys = kept == null ? keysOf(study) : kept.keys();
        FinishedRuns finished = kept == null ? new RunsInMemory(study) : kept;
        StudyRunner runner;
        try (ProgressBar bar = progressBar(console)) {
            runner = new StudyRunner(study, parallel, null, finished, bar);
            runner.finish(shard.runsOf(study));
        }
        if (cluster.taskKey == null) {
            ShardFile.of(shard, keys, finished).print(console.out());
        }
        return runner.dataPackets();
    }

    private static ProgressBar progressBar(Console console) {
        return new ProgressBar(console.err(), isTerminal(), System::nanoTime);
    }

    private static boolean isTerminal() {
        return System.getProperty("os.name").equals("Linux")
                ? LibC.get().isatty(2) == 1
                : System.getenv("TERM") != null;
    }
}
