package org.jroce.exercise.grading;

import java.util.List;
import org.jroce.exercise.Exercise;
import org.jspecify.annotations.Nullable;

/**
 * How one test went. A text that does not apply is empty.
 *
 * @param status {@code passed}, {@code failed} or {@code not-run}
 * @param rule the one that was broken, with its number in the task
 * @param seen what the student's code did
 * @param ladder its lines, up to the first wrong step
 * @param printed the end of what the student's code printed
 */
public record TestScore(
        String name,
        String situation,
        String status,
        int score,
        int maxScore,
        String rule,
        String seen,
        List<String> ladder,
        String printed,
        @Nullable Double contestScore) {
    static final String PASSED = "passed";
    static final String FAILED = "failed";
    static final String NOT_RUN = "not-run";

    static TestScore notRun(Exercise.GradedTest test) {
        return new TestScore(test.name(), test.situation(), NOT_RUN, 0, 1, "", "", List.of(), "", null);
    }
}
