package org.jroce.learn.page;

import java.util.stream.Collectors;
import org.jroce.learn.Harm;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.LessonRun;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.lessons.Lessons;
import org.jroce.learn.room.SentFrame;
import org.jsoup.nodes.Element;

/** The forms with which a student changes a run. Each asks the server for a new page. */
final class LessonControls {
    private LessonControls() {}

    static void addLinks(Element parent, LessonRun run) {
        Element links = parent.appendElement("nav");
        links.appendElement("a").attr("href", "/").text("All lessons");
        int next = Lessons.ALL.indexOf(run.lesson()) + 1;
        if (next < Lessons.ALL.size()) {
            links.appendElement("a")
                    .attr("href", LessonLink.of(Lessons.ALL.get(next), StudentChoices.NONE))
                    .text("Next lesson");
        }
        if (!run.choices().equals(StudentChoices.NONE)) {
            links.appendElement("a")
                    .attr("href", LessonLink.of(run.lesson(), StudentChoices.NONE))
                    .text("Undo all");
        }
    }

    static void addParameters(Element parent, LessonRun run) {
        Element details = parent.appendElement("details").id("parameters").attr("data-fold", "parameters");
        details.appendElement("summary")
                .text("Change a parameter ")
                .appendElement("span")
                .addClass("note")
                .text(run.lesson().parameters().stream()
                        .map(each -> each.name() + "=" + run.choices().text(each))
                        .collect(Collectors.joining(", ")));
        Element form = addForm(details, run);
        for (LessonParameter parameter : run.lesson().parameters()) {
            Element select = form.appendElement("label")
                    .text(parameter.label() + " ")
                    .appendElement("select")
                    .attr("autocomplete", "off") // After Back, it must show the run's value.
                    .attr("name", LessonLink.SET + parameter.name());
            for (String value : parameter.values()) {
                select.appendElement("option")
                        .attr("selected", value.equals(run.choices().text(parameter)))
                        .text(value);
            }
        }
        form.appendElement("button").text("Run again");
    }

    /** The page's script fills in the frame, and turns off the buttons that its row of the ladder refuses. */
    static void addHarms(Element parent, LessonRun run, Element ladder) {
        Element form = addForm(parent, run).id("harms");
        form.appendElement("input").attr("type", "hidden").attr("name", LessonLink.FRAME);
        form.appendElement("output").addClass("note");
        for (Harm harm : Harm.values()) {
            form.appendElement("button")
                    .attr("name", LessonLink.ADD)
                    .attr("value", harm.word())
                    .attr("aria-keyshortcuts", harm.key)
                    .text(harm.label + " ")
                    .appendElement("kbd")
                    .text(harm.key);
        }
        for (Element row : ladder.select("[data-frame]")) {
            SentFrame sent = run.frames().get(Integer.parseInt(row.attr("data-frame")) - 1);
            for (Harm harm : Harm.values()) {
                String refusal = sent.action() == harm.action ? "That is so already." : sent.whyImpossible(harm.action);
                if (refusal != null) {
                    row.attr("data-no-" + harm.word(), refusal);
                }
            }
        }
    }

    private static Element addForm(Element parent, LessonRun run) {
        Element form =
                parent.appendElement("form").attr("action", "/" + run.lesson().name());
        LessonLink.fieldsOf(run.choices())
                .forEach((name, value) -> form.appendElement("input")
                        .attr("type", "hidden")
                        .attr("name", name)
                        .val(value));
        return form;
    }
}
