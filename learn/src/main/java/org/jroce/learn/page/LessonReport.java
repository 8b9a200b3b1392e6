package org.jroce.learn.page;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jroce.core.units.Units;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonRun;
import org.jroce.learn.room.Decision;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.SourceLine;
import org.jroce.learn.room.Step;
import org.jroce.learn.room.SwitchSetup;
import org.jroce.report.LadderPicture;
import org.jroce.report.Page;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;

/** A run of a lesson as a page to step through: its text, its ladder, and one step with its bytes and state. */
public final class LessonReport {
    private final LessonRun run;
    private final Page page;
    private final @Nullable SwitchPicture switchPicture;

    /** Each method is on the page once, and the script copies it to the steps that it decided. */
    private final Map<SourceLine, String> sourceIds = new LinkedHashMap<>();

    private LessonReport(LessonRun run) {
        SwitchSetup switches = run.switches();
        this.run = run;
        this.page = new Page(run.lesson().title(), "lesson");
        this.switchPicture = switches == null ? null : new SwitchPicture(run, switches);
    }

    /** A recording, which needs no server. */
    public static String offline(LessonRun run) {
        return new LessonReport(run).build(false);
    }

    static String live(LessonRun run) {
        return new LessonReport(run).build(true);
    }

    private String build(boolean isLive) {
        Element body = page.body().addClass("lesson");
        Element controls = body.appendElement("nav").addClass("controls");
        controls.appendElement("button").id("back").text("\u2190 Back");
        controls.appendElement("button").id("next").text("Next \u2192");
        controls.appendElement("output").id("place").addClass("note");
        if (isLive) {
            LessonControls.addLinks(controls, run);
        }
        addText(
                body.appendElement("details")
                        .id("text")
                        .attr("data-fold", "text")
                        .attr("open", true),
                isLive);

        Element packets = body.appendElement("div").id("packets");
        Element ladder = LadderPicture.addTo(packets, "A", "B", Step.arrowsOf(run.steps()));
        if (switchPicture != null) {
            ladder.addClass("switched").expectFirst(".ends").child(0).after(new Element("span").text("S"));
        }
        if (isLive) {
            LessonControls.addHarms(packets, run, ladder);
            LessonControls.addParameters(packets, run);
        }

        Element panel = body.appendElement("main");
        run.steps().forEach(step -> addStep(panel.appendElement("section").addClass("step"), step));
        if (switchPicture != null) {
            switchPicture.addPlots(panel);
        }
        sourceIds.forEach((call, id) -> addSource(body.appendElement("template").id(id), call));
        return page.toHtml();
    }

    private void addText(Element text, boolean isLive) {
        Lesson lesson = run.lesson();
        text.appendElement("summary").text("The lesson");
        lesson.explanation().forEach(paragraph -> text.appendElement("p").text(paragraph));
        Element task = text.appendElement("p").addClass("try");
        task.appendElement("b").text(isLive ? "Try: " : "To try in 'jroce learn --serve " + lesson.name() + "': ");
        task.appendText(lesson.thingToTry());
        if (!isLive) {
            run.choices()
                    .values()
                    .forEach((name, value) -> Page.addNote(text, "This run has " + name + "=" + value + "."));
        }
        Page.addNote(
                text,
                "The arrow keys step, k goes to the next NAK, and c to the next CNP. Click a packet to go to it."
                        + " The page's address leads back to this step.");
    }

    private void addStep(Element section, Step step) {
        section.attr("hidden", true)
                .attr("data-time-ns", String.valueOf(step.timeNs()))
                .attr("data-time", Units.formatTime(step.timeNs()));
        if (step.sends("NAK", "RNR", "CNP")) {
            section.attr("data-key", step.sends("CNP") ? "c" : "k");
        }
        section.appendElement("h3").text(step.headline());
        SentFrame sent = step.sentFrame();
        if (sent != null) {
            section.attr("data-frame", String.valueOf(sent.number()));
            if (run.lesson().showsWholeFrames()) {
                FramePicture.addWhole(section, sent);
            } else {
                FramePicture.addTaught(section, sent, run.lesson().taughtFields());
            }
        }
        Element reasons = section.appendElement("ul").addClass("findings");
        step.decisions().forEach(decision -> addDecision(reasons.appendElement("li"), decision));
        if (switchPicture != null) {
            switchPicture.addQueues(section, step);
            section.appendElement("div").addClass("history-here");
        }
        addState(section.appendElement("div").addClass("state"), step.facts());
        if (sent != null && !run.lesson().showsWholeFrames()) {
            Element whole = section.appendElement("details").attr("data-fold", "frame");
            whole.appendElement("summary").text("The whole frame");
            FramePicture.addWhole(whole, sent);
        }
    }

    private void addDecision(Element item, Decision decision) {
        item.text(decision.why());
        if (!decision.calls().isEmpty()) {
            List<String> ids = decision.calls().stream()
                    .map(call -> sourceIds.computeIfAbsent(call, key -> "source" + sourceIds.size()))
                    .toList();
            item.appendElement("details")
                    .attr("data-fold", "source")
                    .attr("data-sources", String.join(" ", ids))
                    .appendElement("summary")
                    .addClass("note")
                    .text("Source: ")
                    .appendElement("code")
                    .text(decision.where());
        }
    }

    private static void addSource(Element template, SourceLine call) {
        SourceLine.Excerpt excerpt = call.excerpt();
        Element figure = template.appendElement("figure").addClass("source");
        figure.appendElement("figcaption").addClass("note").text(excerpt.file());
        Element lines = figure.appendElement("pre");
        int number = excerpt.firstLine();
        for (String line : excerpt.lines()) {
            lines.appendElement(number == call.line() ? "mark" : "span")
                    .attr("data-line", String.valueOf(number++))
                    .text(line + "\n");
        }
    }

    /** A QP that has not changed is folded away, unless the student has unfolded it. */
    private static void addState(Element state, List<Step.Fact> all) {
        all.stream()
                .collect(Collectors.groupingBy(Step.Fact::qp, TreeMap::new, Collectors.toList()))
                .forEach((qp, facts) -> {
                    Element details = state.appendElement("details")
                            .attr("data-fold", "QP " + qp)
                            .attr("open", facts.stream().anyMatch(Step.Fact::hasChanged));
                    details.appendElement("summary").text("QP " + qp);
                    Element list = details.appendElement("dl");
                    for (Step.Fact fact : facts) {
                        boolean showsOld = fact.hasChanged() && !fact.was().isEmpty();
                        Element row = list.appendElement("div").addClass(fact.hasChanged() ? "changed" : "same");
                        row.appendElement("dt").text(fact.name());
                        row.appendElement("dd").text((showsOld ? fact.was() + " \u2192 " : "") + fact.value());
                    }
                });
    }
}
