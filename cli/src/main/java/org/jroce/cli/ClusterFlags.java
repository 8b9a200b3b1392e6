package org.jroce.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.fabric.shard.Shard;
import org.jroce.fabric.slurm.TaskScript;
import org.jroce.perf.report.ResultFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that keep a simulation's finished runs, and that spread the runs over a cluster. */
final class ClusterFlags {
    @Option(
            names = "--keep",
            paramLabel = "FOLDER",
            description = "Keep each finished run there, and resume: run only those that it lacks.")
    private @Nullable Path keep;

    @Option(
            names = "--shard",
            paramLabel = "I/N",
            description = "Run part I of N, with I from 1 to N, and print it as JSON for --merge.")
    private @Nullable String shard;

    @Option(
            names = "--merge",
            paramLabel = "FILE",
            arity = "1..*",
            description = "Give the results of these shards, or of a folder of shards or kept runs.")
    List<Path> merged = new ArrayList<>();

    @Option(names = "--slurm", description = "Run as a Slurm job array, wait for it, and merge.")
    boolean slurm;

    @Option(
            names = "--sbatch",
            paramLabel = "OPTIONS",
            description = "Options for sbatch, as in --sbatch '--partition=short --time=30 --mem=4G'.")
    private List<String> sbatchOptions = new ArrayList<>();

    @Option(names = "--tasks", paramLabel = "N", description = "The most tasks in the job array (default: 1000).")
    private @Nullable Integer maxTasks;

    @Option(names = TaskScript.TASK_FLAG, hidden = true)
    private @Nullable String task;

    @Option(names = TaskScript.KEY_FLAG, hidden = true)
    @Nullable
    String taskKey;

    void check(SimOutputFlags output) {
        Flags.require(
                Stream.of(shard != null, !merged.isEmpty(), slurm)
                                .filter(given -> given)
                                .count()
                        <= 1,
                "give only one of --shard, --merge and --slurm");
        Flags.require(slurm || (sbatchOptions.isEmpty() && maxTasks == null), "--sbatch and --tasks need --slurm");
        Flags.require(
                shard == null || !output.writesFiles(),
                "a shard has only a part of the results, so it takes no --report, --csv, --fct, --export or --pcap."
                        + " Give the first four to --merge");
        Flags.require(
                merged.isEmpty() || (keep == null && output.pcap == null),
                "--merge simulates nothing, so it takes no --keep or --pcap");
    }

    boolean isGiven() {
        return keep != null || shard != null || slurm || !merged.isEmpty();
    }

    /** The part that this process runs, as the user's shard or as a task of --slurm. Null for the whole. */
    @Nullable
    Shard shard() {
        String text = task == null ? shard : task;
        return text == null ? null : Flags.read("--shard", () -> Shard.parse(text));
    }

    /** Slurm's tasks have no other way to hand their runs over, so --slurm always has a folder. */
    @Nullable
    Path folder(String scenario) {
        Path folder = keep == null && slurm
                ? Path.of(StringUtils.substringBeforeLast(
                                String.valueOf(Path.of(scenario).getFileName()), ".") + ".runs")
                : keep;
        ResultFile.requireWritableFolder("--keep", folder);
        return folder;
    }

    int maxTasks() {
        return maxTasks == null ? 1000 : Flags.range("--tasks", maxTasks.intValue(), 1, Shard.MAX_COUNT);
    }

    /** @param threads null unless the user chose them */
    TaskScript script(String scenario, List<String> arguments, @Nullable Integer threads) {
        Path file = Path.of(scenario);
        Flags.require(
                !Files.exists(file)
                        || Files.isDirectory(file)
                        || (Files.isRegularFile(file) && !file.startsWith("/dev/stdin")),
                "--slurm needs the scenario in a file that the nodes can read, not in a pipe");
        Stream<String> cpus = Stream.ofNullable(threads).map(count -> "--cpus-per-task=" + count);
        return new TaskScript(
                System.getProperty("jroce.launcher", "jroce"),
                arguments,
                Stream.concat(cpus, sbatchOptions.stream()).toList());
    }
}
