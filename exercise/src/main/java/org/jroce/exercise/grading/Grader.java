package org.jroce.exercise.grading;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jroce.core.units.Units;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.Submission;
import org.jroce.exercise.TestBench;
import org.jroce.exercise.parts.Exercises;
import org.jroce.report.Json;
import org.jroce.report.LadderArrow;
import org.jroce.report.LadderText;

/**
 * Compiles a folder and runs its tests. {@link GraderProcess} starts this in a JVM that the student's code may ruin.
 */
public final class Grader {
    private static final String RETURNS = "Each method returns, soon and without an exception.";
    private static final int MAX_MESSAGE_CHARS = 300;

    private final Exercise exercise;
    private final Duration timeLimit;
    private final PrintedText printed = new PrintedText();

    /** A thread that never ends cannot be stopped, and would slow or disturb the later tests. */
    private boolean isStuck;

    /** @param timeLimit for each test, in real time */
    Grader(Exercise exercise, Duration timeLimit) {
        this.exercise = exercise;
        this.timeLimit = timeLimit;
    }

    /**
     * The arguments are the exercise, the folder, the time limit, and the tests to run. Each line of output is a grade.
     */
    public static void main(String[] args) throws InterruptedException {
        Grader grader = new Grader(Exercises.named(args[0]), Duration.parse(args[2]));
        PrintStream results = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
        PrintStream student = new PrintStream(grader.printed, true, UTF_8);
        System.setOut(student);
        System.setErr(student);
        try {
            Consumer<FolderGrade> publish = grade -> results.println("\n" + Json.treeOf(grade));
            publish.accept(grader.grade(Path.of(args[1]), List.of(args).subList(3, args.length), publish));
        } finally {
            Runtime.getRuntime().halt(0); // The student's threads and shutdown hooks are not waited for.
        }
    }

    /** @param ifEnded is told before each test what the grade is if the JVM does not outlive that test */
    FolderGrade grade(Path folder, List<String> testNames, Consumer<FolderGrade> ifEnded) throws InterruptedException {
        Submission submission;
        try {
            submission = new Submission(exercise, folder);
        } catch (IllegalArgumentException e) {
            return FolderGrade.of(exercise, List.of(), PrintedText.harmless(String.valueOf(e.getMessage())));
        } catch (IOException e) {
            return FolderGrade.of(exercise, List.of(), "a file cannot be read: " + e);
        }
        List<TestScore> done = new ArrayList<>();
        for (Exercise.GradedTest test : exercise.tests()) {
            if (isStuck) {
                return FolderGrade.of(exercise, done, "the other tests cannot run beside code that never ends.");
            } else if (testNames.contains(test.name())) {
                ifEnded.accept(FolderGrade.of(
                        exercise,
                        done,
                        "the JVM ended in the test " + test.name()
                                + ". Does your code call System.exit, or use up the memory?"));
                done.add(run(test, submission));
            }
        }
        return FolderGrade.of(exercise, done, null);
    }

    private TestScore run(Exercise.GradedTest test, Submission submission) throws InterruptedException {
        TestBench bench = new TestBench(submission);
        FutureTask<TestBench> task = new FutureTask<>(() -> {
            try (bench) {
                test.program().run(bench);
                return bench;
            }
        });
        Thread thread = new Thread(task, "test " + test.name());
        thread.setDaemon(true);
        thread.start();
        String accident = "";
        try {
            task.get(timeLimit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            accident = describe(ExceptionUtils.getRootCause(e), submission);
        } catch (TimeoutException e) {
            isStuck = true;
            accident = "The test had not ended after " + Units.formatTime(timeLimit.toNanos()) + " of real time."
                    + submission
                            .ownLineIn(thread.getStackTrace())
                            .map(line -> " It was in " + line + ".")
                            .orElse("");
        }
        return scoreOf(test, bench, accident);
    }

    private static String describe(Throwable thrown, Submission submission) {
        String what = PrintedText.harmless(StringUtils.abbreviate(thrown.toString(), MAX_MESSAGE_CHARS));
        return submission
                .ownLineIn(thrown.getStackTrace())
                .map(line -> thrown instanceof UnsupportedOperationException && "TODO".equals(thrown.getMessage())
                        ? line + " is not written yet."
                        : line + " threw " + what + ".")
                .orElse("The NIC could not go on: " + what + ".");
    }

    /** A broken rule comes first, since an exception or a loop after it may only be its consequence. */
    private TestScore scoreOf(Exercise.GradedTest test, TestBench bench, String accident) {
        TestBench.BrokenRule broken = bench.broken();
        List<LadderArrow> arrows = bench.arrows();
        String rule = accident.isEmpty() ? "" : RETURNS;
        String seen = accident.isEmpty() ? bench.summary() : accident;
        if (broken != null) {
            rule = (exercise.rules().indexOf(broken.rule()) + 1) + ". " + broken.rule();
            seen = (arrows.isEmpty() ? "" : "At " + Units.formatTime(broken.timeNs()) + ": ") + broken.seen();
        }
        return new TestScore(
                test.name(),
                test.situation(),
                rule.isEmpty() ? TestScore.PASSED : TestScore.FAILED,
                rule.isEmpty() ? 1 : 0,
                1,
                rule,
                seen,
                arrows.isEmpty()
                        ? List.of()
                        : LadderText.of("A", "B", arrows).lines().toList(),
                printed.take(),
                bench.contestScore());
    }
}
