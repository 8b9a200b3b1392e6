package org.jroce.learn;

import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;
import org.jroce.core.units.Units;
import org.jroce.learn.room.Decision;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.SourceLine;
import org.jroce.learn.room.Step;
import org.jroce.report.Fields;
import org.jroce.report.LadderText;

/** Lessons and their steps as text, in 80 columns. */
public final class Transcript {
    private static final int WIDTH = 80;
    private static final int MAX_QUEUE_COLUMNS = 50;
    private static final List<String> OUTER_HEADERS = List.of("Ethernet", "IPv4", "UDP");
    private static final List<String> TELLING_FIELDS = List.of("traffic class", "source port");

    private Transcript() {}

    public static String of(LessonRun run) {
        Lesson lesson = run.lesson();
        List<Step> steps = run.steps();
        StringJoiner text = new StringJoiner("\n\n").add(introduction(lesson));
        for (int i = 0; i < steps.size(); i++) {
            text.add(step(steps, i, steps.get(i).kind() == Step.Cause.DEPARTURE, lesson.showsWholeFrames()));
        }
        return text.add(ladder(steps)).toString();
    }

    static String introduction(Lesson lesson) {
        return Stream.of(
                        Stream.of(lesson.title() + "\n"
                                + "=".repeat(lesson.title().length())),
                        lesson.explanation().stream().map(paragraph -> wrap("", paragraph)),
                        Stream.of(wrap("Try: ", lesson.thingToTry()), parameters(lesson)))
                .flatMap(Function.identity())
                .collect(Collectors.joining("\n\n"));
    }

    private static String parameters(Lesson lesson) {
        return lesson.parameters().stream()
                .map(each -> String.format(
                        "  --set %-19s %s: %s",
                        each.name() + "=" + each.usual(), each.label(), String.join(" ", each.values())))
                .collect(Collectors.joining("\n"));
    }

    static String step(List<Step> steps, int index, boolean withFields, boolean wholeFrame) {
        Step step = steps.get(index);
        StringJoiner text = new StringJoiner("\n");
        text.add(StringUtils.rightPad(
                "-- Step " + (index + 1) + " of " + steps.size() + ", at " + Units.formatTime(step.timeNs()) + " ",
                WIDTH,
                '-'));
        text.add(wrap("", step.headline()));
        SentFrame sent = step.sentFrame();
        if (sent != null && withFields) {
            text.add(fields(sent, wholeFrame));
        }
        for (Decision decision : step.decisions()) {
            text.add(wrap("  Why: ", decision.why())).add(wrap("       in ", decision.where()));
        }
        step.queues().stream()
                .filter(queue -> queue.bytes() > 0)
                .forEach(queue -> text.add("  Queue " + queue.name() + ": " + Units.formatBytes(queue.bytes()) + " "
                        + StringUtils.abbreviate("#".repeat(queue.frames().size()), MAX_QUEUE_COLUMNS)));
        List<Step.Fact> changed =
                step.facts().stream().filter(Step.Fact::hasChanged).toList();
        return (changed.isEmpty() ? text : text.add(facts(changed))).toString();
    }

    static String fields(SentFrame sent, boolean wholeFrame) {
        if (wholeFrame) {
            return Fields.asHexDump(sent.frame()) + "\n\n" + Fields.asTextWithOffsets(sent.fields());
        }
        return Fields.asText(sent.fields().stream()
                .filter(field -> !OUTER_HEADERS.contains(field.header()) || TELLING_FIELDS.contains(field.name()))
                .toList());
    }

    /** The methods that decided a step. An arrow marks the line that each had reached. */
    static String source(Step step) {
        StringJoiner text = new StringJoiner("\n").setEmptyValue("No code of the NIC or the switch decided this step.");
        for (SourceLine call : step.decisions().stream()
                .flatMap(each -> each.calls().stream())
                .distinct()
                .toList()) {
            SourceLine.Excerpt excerpt = call.excerpt();
            text.add(excerpt.file());
            int number = excerpt.firstLine();
            for (String line : excerpt.lines()) {
                text.add(String.format("%s%4d  %s", number == call.line() ? "->" : "  ", number++, line)
                        .stripTrailing());
            }
        }
        return text.toString();
    }

    static String facts(List<Step.Fact> facts) {
        return facts.stream()
                .collect(Collectors.groupingBy(
                        Step.Fact::qp, TreeMap::new, Collectors.mapping(Transcript::fact, Collectors.joining("; "))))
                .entrySet()
                .stream()
                .map(qp -> wrap("  QP " + qp.getKey() + ": ", qp.getValue()))
                .collect(Collectors.joining("\n"));
    }

    private static String fact(Step.Fact fact) {
        return fact.name() + " " + (fact.hasChanged() && !fact.was().isEmpty() ? fact.was() + " -> " : "")
                + fact.value();
    }

    public static String ladder(List<Step> steps) {
        return LadderText.of("A", "B", Step.arrowsOf(steps));
    }

    static String wrap(String start, String words) {
        return start + WordUtils.wrap(words, WIDTH - start.length(), "\n" + " ".repeat(start.length()), true);
    }
}
