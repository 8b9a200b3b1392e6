package org.jroce.exercise.grading;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;
import org.jroce.exercise.Exercise;
import org.jroce.report.Cells;
import org.jroce.report.JunitXml;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;

/**
 * A folder's marks, as text, JSON and JUnit XML.
 *
 * @param contestScore the mean of the tests' scores; null unless the exercise is a contest whose tests all ended
 * @param error why tests were not run; null if they were, or if the user left them out
 */
public record FolderGrade(
        String exercise,
        int score,
        int maxScore,
        boolean fullMarks,
        @Nullable Double contestScore,
        @Nullable String error,
        List<TestScore> tests) {
    private static final int WIDTH = 80;

    /** Of a ladder in a terminal. The wrong step is at its end. */
    private static final int MAX_LADDER_LINES = 20;

    static FolderGrade of(Exercise exercise, List<TestScore> done, @Nullable String error) {
        List<TestScore> tests = exercise.tests().stream()
                .map(test -> done.stream()
                        .filter(each -> each.name().equals(test.name()))
                        .findFirst()
                        .orElse(TestScore.notRun(test)))
                .toList();
        int score = tests.stream().mapToInt(TestScore::score).sum();
        List<Double> contestScores = tests.stream()
                .flatMap(test -> Stream.ofNullable(test.contestScore()))
                .toList();
        Double contestScore = contestScores.size() < tests.size()
                ? null
                : contestScores.stream().collect(Collectors.averagingDouble(each -> each));
        return new FolderGrade(exercise.name(), score, tests.size(), score == tests.size(), contestScore, error, tests);
    }

    /**
     * @param withAllLadders if not, only the first failure has its ladder, since later ones often have the same cause
     */
    public String toText(boolean withAllLadders) {
        StringJoiner text = new StringJoiner("\n");
        boolean isFirstFailure = true;
        for (TestScore test : tests) {
            if (test.status().equals(TestScore.NOT_RUN)) {
                continue;
            }
            boolean hasFailed = test.status().equals(TestScore.FAILED);
            String start = String.format("%-6s  %-17s  ", hasFailed ? "FAILED" : "passed", test.name());
            text.add(wrap(start, hasFailed ? test.situation() + "." : test.seen()));
            if (withAllLadders || (hasFailed && isFirstFailure)) {
                text.add("\n" + detailsOf(test, withAllLadders ? Integer.MAX_VALUE : MAX_LADDER_LINES) + "\n");
            } else if (hasFailed) {
                text.add(verdictOf(test));
            }
            isFirstFailure &= !hasFailed;
        }
        if (error != null) {
            text.add("Error: " + error);
        }
        long notRun = tests.stream()
                .filter(test -> test.status().equals(TestScore.NOT_RUN))
                .count();
        return text.add("\n" + exercise + ": " + score + " of " + maxScore + " points."
                        + (fullMarks ? " Full marks." : "")
                        + (notRun == 0 ? "" : " Not run: " + Cells.count(notRun, "test") + ".")
                        + (contestScore == null
                                ? ""
                                : String.format(Locale.ROOT, " Contest score: %.1f.", contestScore)))
                .toString();
    }

    private static String detailsOf(TestScore test, int maxLadderLines) {
        List<String> lines = new ArrayList<>(test.ladder());
        if (lines.size() > maxLadderLines) {
            lines.subList(1, lines.size() - maxLadderLines + 2).clear();
            lines.add(1, "           (--ladder shows the earlier packets)");
        }
        if (!test.printed().isEmpty()) {
            lines.add("Your code printed:\n" + test.printed().stripTrailing());
        }
        if (!test.rule().isEmpty()) {
            lines.add(verdictOf(test));
        }
        return String.join("\n", lines);
    }

    private static String verdictOf(TestScore test) {
        return wrap("  Seen: ", test.seen()) + "\n" + wrap("  Rule: ", test.rule());
    }

    /** A command stays on one line, so that it can be copied. */
    private static String wrap(String start, String words) {
        String indent = "\n" + " ".repeat(start.length());
        int command = words.indexOf("jroce sim ");
        return start
                + WordUtils.wrap(
                        command < 0 ? words : words.substring(0, command).strip(),
                        WIDTH - start.length(),
                        indent,
                        false)
                + (command < 0 ? "" : indent + words.substring(command));
    }

    public String toJunitXml() {
        JunitXml xml = new JunitXml("jroce exercise " + exercise, "jroce.exercise." + exercise);
        for (TestScore test : tests) {
            Element element = xml.addTest(test.name());
            if (test.status().equals(TestScore.FAILED)) {
                element.appendElement("failure").attr("message", test.rule()).text(detailsOf(test, Integer.MAX_VALUE));
            } else if (test.status().equals(TestScore.PASSED)) {
                element.appendElement("system-out").text(test.seen());
            } else if (error != null) {
                element.appendElement("error").attr("message", error).text(error);
            } else {
                element.appendElement("skipped");
            }
        }
        return xml.toString();
    }
}
