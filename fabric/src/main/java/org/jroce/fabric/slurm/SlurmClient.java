package org.jroce.fabric.slurm;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.report.RunFailure;

/** Slurm's commands. A study's jobs are found by their name, which works even if sbatch was cut off. */
final class SlurmClient {
    /** Slurm's own default, for a site that does not let users read its configuration. */
    private static final int USUAL_MAX_ARRAY_SIZE = 1001;

    private static final Pattern MAX_ARRAY_SIZE = Pattern.compile("(?m)^MaxArraySize\\s*=\\s*(\\d{1,9})");
    private static final Pattern MAX_ARRAY_TASKS = Pattern.compile("max_array_tasks=(\\d{1,9})");
    private static final Pattern SUBMITTED = Pattern.compile("(?m)^(\\d+)(;.*)?$");
    private static final Pattern TASK = Pattern.compile("(?m)^(\\d+) (\\d{1,9}) (\\w+) ?(.*)$");

    private final String jobName;

    /** @param reason why it waits, if it does */
    record ArrayTask(String job, int number, String state, String reason) {
        private static final Set<String> ENDS = Set.of(
                "BOOT_FAIL",
                "CANCELLED",
                "COMPLETED",
                "DEADLINE",
                "FAILED",
                "NODE_FAIL",
                "OUT_OF_MEMORY",
                "PREEMPTED",
                "TIMEOUT");

        boolean hasEnded() {
            return ENDS.contains(state);
        }

        boolean hasFailed() {
            return hasEnded() && !state.equals("COMPLETED");
        }

        boolean isPending() {
            return state.equals("PENDING");
        }
    }

    /** @param text standard output and standard error together */
    private record CommandOutput(boolean succeeded, String text) {}

    SlurmClient(String jobName) {
        this.jobName = jobName;
    }

    void requireSbatch() throws InterruptedException {
        run("", List.of("sbatch", "--version"));
    }

    /** The highest task number that an array may have, if its tasks count from 1. */
    int maxTasks() throws InterruptedException {
        String configuration = run("", List.of("scontrol", "show", "config")).text;
        return Math.min(
                numberIn(configuration, MAX_ARRAY_SIZE).orElse(USUAL_MAX_ARRAY_SIZE) - 1,
                numberIn(configuration, MAX_ARRAY_TASKS).orElse(Integer.MAX_VALUE));
    }

    private static Optional<Integer> numberIn(String text, Pattern pattern) {
        return pattern.matcher(text).results().findFirst().map(found -> Integer.valueOf(found.group(1)));
    }

    /** Returns the job's ID. */
    String submit(String script, String tasks, Path logFolder) throws InterruptedException {
        String logs = logFolder.toString().replace("%", "%%") + "/%A_%a.log";
        CommandOutput output = run(
                script,
                List.of(
                        "sbatch",
                        "--parsable",
                        "--job-name=" + jobName,
                        "--array=" + tasks,
                        "--output=" + logs,
                        "--error=" + logs));
        Matcher job = SUBMITTED.matcher(output.text);
        if (!output.succeeded || !job.find()) {
            throw new RunFailure("sbatch did not submit the job:\n" + output.text.strip());
        }
        return job.group(1);
    }

    static String logName(String job, int task) {
        return job + "_" + task + ".log";
    }

    /** Slurm forgets a task some minutes after its end. */
    List<ArrayTask> tasks() throws InterruptedException {
        CommandOutput output = run(
                "",
                List.of(
                        "squeue",
                        "--me",
                        "--name=" + jobName,
                        "--all",
                        "--array",
                        "--states=all",
                        "--noheader",
                        "--format=%F %K %T %r"));
        if (!output.succeeded) {
            throw new RunFailure("squeue failed: " + output.text.strip());
        }
        return TASK.matcher(output.text)
                .results()
                .map(row -> new ArrayTask(row.group(1), Integer.parseInt(row.group(2)), row.group(3), row.group(4)))
                .toList();
    }

    boolean cancel() throws InterruptedException {
        return run("", cancelCommand()).succeeded;
    }

    List<String> cancelCommand() {
        return List.of("scancel", "--name=" + jobName);
    }

    private static CommandOutput run(String input, List<String> command) throws InterruptedException {
        Process process = start(command);
        try {
            // A read cannot be interrupted, so another thread does it.
            CompletableFuture<String> text = CompletableFuture.supplyAsync(() -> converse(process, input));
            return new CommandOutput(process.waitFor() == 0, text.join());
        } finally {
            process.destroy();
        }
    }

    private static Process start(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        // A user's defaults for these commands could hide the job.
        builder.environment().keySet().removeIf(name -> name.startsWith("SQUEUE_") || name.startsWith("SCANCEL_"));
        try {
            return builder.start();
        } catch (IOException e) {
            throw new RunFailure(
                    "--slurm needs Slurm's " + command.get(0) + " on the PATH. For other batch systems, see --shard",
                    e);
        }
    }

    private static String converse(Process process, String input) {
        String problem = "";
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(Charset.defaultCharset()));
        } catch (IOException e) {
            problem = "\nIt did not read its input: " + e.getMessage();
        }
        try {
            return new String(process.getInputStream().readAllBytes(), Charset.defaultCharset()) + problem;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
