package org.jroce.fabric.slurm;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.shard.NumberRanges;
import org.jroce.fabric.shard.RunsInFolder;
import org.jroce.fabric.shard.Shard;
import org.jroce.fabric.slurm.SlurmClient.ArrayTask;
import org.jroce.report.Cells;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;

/** Has Slurm finish a study. Each task is a shard, which puts its runs into a folder that all the nodes share. */
public final class JobArray {
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    /** NFS may show a folder as it was up to a minute ago. */
    private static final Duration FILE_DELAY = Duration.ofSeconds(70);

    private static final int MOST_FAILED_POLLS = 20;

    private final RunsInFolder kept;
    private final Study study;
    private final TaskScript script;
    private final int maxTasks;
    private final Console console;
    private final SlurmClient slurm;
    private final Path logFolder;
    private final long startNs = System.nanoTime();
    private List<Integer> missing;
    private String lastStatus = "";

    public JobArray(RunsInFolder kept, TaskScript script, int maxTasks, Console console) {
        this.kept = kept;
        this.study = kept.keys().study();
        this.script = script;
        this.maxTasks = maxTasks;
        this.console = console;
        this.slurm = new SlurmClient("jroce-" + keyOf(kept).substring(0, 12));
        this.logFolder = kept.folder().resolve("logs");
        if (logFolder.toAbsolutePath().toString().contains("\\")) {
            throw new IllegalArgumentException(
                    "Slurm cannot write a log to a path with a backslash; choose another folder with --keep");
        }
        this.missing = kept.missingOf(study.allRuns());
    }

    private static String keyOf(RunsInFolder kept) {
        return kept.keys().ofStudyAt(kept.folder().toAbsolutePath().normalize());
    }

    /** A task reads the scenario only when it starts, which may be days after it was submitted. */
    public static void requireUnchanged(RunsInFolder kept, String submittedKey) {
        if (!keyOf(kept).equals(submittedKey)) {
            throw new RunFailure("the scenario, a file that it needs or jroce has changed since the job was submitted");
        }
    }

    /**
     * Returns when every run is in the folder.
     *
     * @throws RunFailure if the job has ended without that
     */
    public void finish() throws InterruptedException {
        if (missing.isEmpty()) {
            return;
        }
        slurm.requireSbatch();
        try {
            Optional<ArrayTask> earlier =
                    slurm.tasks().stream().filter(task -> !task.hasEnded()).findFirst();
            if (earlier.isPresent()) {
                console.notice("job " + earlier.get().job() + " is still at work on this; waiting for it");
                follow(earlier.get().job());
            }
            if (!missing.isEmpty()) {
                submitAndFollow();
            }
        } catch (InterruptedException e) {
            console.notice((slurm.cancel()
                            ? "cancelled the Slurm job"
                            : "could not cancel the Slurm job; try " + String.join(" ", slurm.cancelCommand()))
                    + ". " + howToResume());
            throw e;
        }
    }

    private void submitAndFollow() throws InterruptedException {
        int count = Math.min(Math.min(maxTasks, study.runs()), slurm.maxTasks());
        if (count < 1) {
            throw new RunFailure("this cluster allows no job arrays, by its MaxArraySize. See --shard");
        }
        try {
            Files.createDirectories(logFolder);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make the folder " + e.getMessage(), e);
        }
        List<Integer> tasks = unfinishedTasks(count);
        String job = slurm.submit(script.text(count, keyOf(kept)), NumberRanges.of(tasks), logFolder.toAbsolutePath());
        console.notice("submitted job " + job + ": " + Cells.count(missing.size(), "run") + " in "
                + Cells.count(tasks.size(), "task") + ", kept in " + kept.folder() + ". Ctrl-C cancels it");
        Map<Integer, ArrayTask> lastSeen = follow(job);
        awaitLateFiles(count, lastSeen);
        if (!missing.isEmpty()) {
            throw new RunFailure(
                    TaskFailures.describe(job, unfinishedTasks(count), lastSeen, logFolder) + "\n" + howToResume());
        }
    }

    private List<Integer> unfinishedTasks(int count) {
        return missing.stream()
                .map(run -> Shard.holding(run, count).number())
                .distinct()
                .sorted()
                .toList();
    }

    /** Waits until the job has ended or no run is missing. Returns each task as Slurm last showed it. */
    private Map<Integer, ArrayTask> follow(String job) throws InterruptedException {
        Map<Integer, ArrayTask> lastSeen = new TreeMap<>();
        while (true) {
            List<ArrayTask> tasks =
                    poll().stream().filter(task -> task.job().equals(job)).toList();
            tasks.forEach(task -> lastSeen.put(task.number(), task));
            missing = kept.missingOf(missing);
            showProgress(
                    tasks,
                    lastSeen.values().stream().filter(ArrayTask::hasFailed).count());
            if (missing.isEmpty() || tasks.stream().allMatch(ArrayTask::hasEnded)) {
                return lastSeen;
            }
            pause();
        }
    }

    /** A busy or restarting controller fails to answer now and then, while the job goes on. */
    private List<ArrayTask> poll() throws InterruptedException {
        for (int failures = 1; ; failures++) {
            try {
                return slurm.tasks();
            } catch (RunFailure e) {
                if (failures == MOST_FAILED_POLLS) {
                    throw new RunFailure(e.getMessage() + "\nThe job was not cancelled. " + howToResume(), e);
                }
                pause();
            }
        }
    }

    private void awaitLateFiles(int count, Map<Integer, ArrayTask> lastSeen) throws InterruptedException {
        Predicate<Integer> hasCompleted = task -> lastSeen.containsKey(task)
                && lastSeen.get(task).hasEnded()
                && !lastSeen.get(task).hasFailed();
        long fromNs = System.nanoTime();
        while (unfinishedTasks(count).stream().anyMatch(hasCompleted)
                && System.nanoTime() - fromNs < FILE_DELAY.toNanos()) {
            pause();
            missing = kept.missingOf(missing);
        }
    }

    /** Asks less often as the job gets older, because all the cluster's users share its controller. */
    private void pause() throws InterruptedException {
        long tenthMs = Duration.ofNanos(System.nanoTime() - startNs).toMillis() / 10;
        Thread.sleep(Math.min(LONGEST_PAUSE.toMillis(), Math.max(SHORTEST_PAUSE.toMillis(), tenthMs)));
    }

    private void showProgress(List<ArrayTask> tasks, long failed) {
        List<ArrayTask> pending = tasks.stream().filter(ArrayTask::isPending).toList();
        long running = tasks.stream()
                .filter(task -> !task.hasEnded() && !task.isPending())
                .count();
        String reason =
                running > 0 || pending.isEmpty() ? "None" : pending.get(0).reason();
        String status = finished() + " done"
                + (missing.isEmpty() ? "" : "; tasks: " + running + " running, " + pending.size() + " pending")
                + (reason.equals("None") ? "" : " (" + reason + ")")
                + (failed > 0 ? ", " + failed + " failed" : "");
        if (!status.equals(lastStatus)) {
            console.notice(status);
        }
        lastStatus = status;
    }

    private String finished() {
        return (study.runs() - missing.size()) + " of " + Cells.count(study.runs(), "run");
    }

    private String howToResume() {
        missing = kept.missingOf(missing);
        return kept.folder() + " holds " + finished() + ", and the same command resumes";
    }
}
