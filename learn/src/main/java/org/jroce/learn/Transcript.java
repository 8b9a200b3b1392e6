package org.jroce.learn;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;
import org.jroce.core.units.Units;
import org.jroce.report.Fields;
import org.jroce.report.LadderArrow;
import org.jroce.report.LadderText;

/** Lessons and their steps as text, in 80 columns. */
public final class Transcript {
    private static final int WIDTH = 80;
    private static final List<String> OUTER_HEADERS = List.of("Ethernet", "IPv4", "UDP");
    private static final List<String> TELLING_FIELDS = List.of("traffic class", "source port");

    private Transcript() {}

    public static String of(Lesson lesson, List<Step> steps) {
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
                        Stream.of(wrap("Try: ", lesson.thingToTry())))
                .flatMap(Function.identity())
                .collect(Collectors.joining("\n\n"));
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
        List<Step.Fact> changed =
                step.facts().stream().filter(Step.Fact::hasChanged).toList();
        return (changed.isEmpty() ? text : text.add(facts(changed))).toString();
    }

    static String fields(SentFrame sent, boolean wholeFrame) {
        return Fields.asText(sent.fields().stream()
                .filter(field ->
                        wholeFrame || !OUTER_HEADERS.contains(field.header()) || TELLING_FIELDS.contains(field.name()))
                .toList());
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

    /** The frames in the order in which they left. */
    static List<LadderArrow> arrows(List<Step> steps) {
        List<LadderArrow> arrows = new ArrayList<>();
        int lastNumber = 0;
        for (Step step : steps) {
            SentFrame sent = step.sentFrame();
            if (sent != null && step.kind() == Step.Cause.DEPARTURE) {
                arrows.add(sent.asArrow(step.timeNs(), sent.number() > lastNumber + 1));
                lastNumber = sent.number();
            }
        }
        return arrows;
    }

    public static String ladder(List<Step> steps) {
        return LadderText.of("A", "B", arrows(steps));
    }

    static String wrap(String start, String words) {
        return start + WordUtils.wrap(words, WIDTH - start.length(), "\n" + " ".repeat(start.length()), true);
    }
}
