package org.jroce.learn;

import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.units.Units;
import org.jroce.report.Field;
import org.jroce.report.LadderPicture;
import org.jroce.report.Page;
import org.jsoup.nodes.Element;

/** A lesson as a page to step through: the ladder on one side, and the step with its bytes and state on the other. */
public final class LessonReport {
    private LessonReport() {}

    public static String of(Lesson lesson, List<Step> steps) {
        Page page = new Page(lesson.title(), "lesson");
        Element body = page.body();
        lesson.explanation().forEach(paragraph -> body.appendElement("p").text(paragraph));
        body.appendElement("p")
                .addClass("note")
                .text("To try in 'jroce learn " + lesson.name() + "': " + lesson.thingToTry());
        Element controls = body.appendElement("nav").addClass("controls");
        controls.appendElement("button").id("back").text("Back");
        controls.appendElement("button").id("next").text("Next");
        controls.appendElement("span").addClass("note").text("The arrow keys do the same. Click a packet to go to it.");

        Element columns = body.appendElement("div").addClass("lesson");
        LadderPicture.addTo(columns, "A", "B", Transcript.arrows(steps));
        Element panel = columns.appendElement("div");
        for (int i = 0; i < steps.size(); i++) {
            addStep(
                    panel.appendElement("section").addClass("step"),
                    steps.get(i),
                    "Step " + (i + 1) + " of " + steps.size());
        }
        return page.toHtml();
    }

    private static void addStep(Element section, Step step, String place) {
        section.appendElement("p").addClass("note").text(place + ", at " + Units.formatTime(step.timeNs()));
        section.appendElement("h3").text(step.headline());
        Element reasons = section.appendElement("ul").addClass("findings");
        step.decisions()
                .forEach(decision -> reasons.appendElement("li")
                        .text(decision.why())
                        .appendElement("div")
                        .appendElement("code")
                        .addClass("note")
                        .text(decision.where()));
        Element beside = section.appendElement("div").addClass("beside");
        SentFrame sent = step.sentFrame();
        if (sent != null) {
            section.attr("data-frame", String.valueOf(sent.number()));
            Element bytes = beside.appendElement("table").addClass("bytes");
            String header = "";
            for (Field field : sent.fields()) {
                addRow(
                        bytes,
                        field.header().equals(header) ? "" : field.header(),
                        field.name(),
                        field.hex(),
                        field.meaning());
                header = field.header();
            }
        }
        addState(beside.appendElement("div").addClass("state"), step.facts());
    }

    /** QPs that have not changed are folded away, or they would push one that has off the screen. */
    private static void addState(Element state, List<Step.Fact> all) {
        boolean anyChanged = all.stream().anyMatch(Step.Fact::hasChanged);
        all.stream()
                .collect(Collectors.groupingBy(Step.Fact::qp, TreeMap::new, Collectors.toList()))
                .forEach((qp, facts) -> {
                    Element details = state.appendElement("details")
                            .attr("open", !anyChanged || facts.stream().anyMatch(Step.Fact::hasChanged));
                    details.appendElement("summary").text("QP " + qp);
                    Element table = details.appendElement("table");
                    for (Step.Fact fact : facts) {
                        boolean showsOld = fact.hasChanged() && !fact.was().isEmpty();
                        addRow(table, fact.name(), (showsOld ? fact.was() + " \u2192 " : "") + fact.value())
                                .addClass(fact.hasChanged() ? "changed" : "same");
                    }
                });
    }

    private static Element addRow(Element table, String... cells) {
        Element row = table.appendElement("tr");
        Stream.of(cells).forEach(cell -> row.appendElement("td").text(cell));
        return row;
    }
}
