package org.jroce.learn.page;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;
import org.jroce.core.units.Units;
import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.switching.QueueSettings;
import org.jroce.learn.LessonRun;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.History;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.Step;
import org.jroce.learn.room.SwitchSetup;
import org.jroce.report.Svg;
import org.jsoup.nodes.Element;

/** A switch's queues at one step, and the queues, rates and alphas of the whole run. */
final class SwitchPicture {
    private static final double WIDTH = 1000;
    private static final double PLOT_HEIGHT_PX = 44;

    private final LessonRun run;
    private final SwitchSetup setup;

    /** The same for every step, so that a queue is seen to grow. */
    private final double fullScaleBytes;

    SwitchPicture(LessonRun run, SwitchSetup setup) {
        this.run = run;
        this.setup = setup;
        double highestThreshold =
                thresholds().values().stream().mapToLong(Long::longValue).max().orElse(0);
        this.fullScaleBytes =
                1000 * Math.floor(Math.max(highestThreshold, peakOf(History.Measure.QUEUE_BYTES)) / 1000 + 1);
    }

    private Map<String, Long> thresholds() {
        Map<String, Long> thresholds = new LinkedHashMap<>();
        Ecn ecn = setup.ecn();
        if (ecn != null) {
            thresholds.put("ECN", ecn.kminBytes());
        }
        QueueSettings.Pfc pfc = setup.pfc();
        if (pfc != null) {
            thresholds.put("XOFF", pfc.xoff().staticBytes());
            thresholds.put("headroom", pfc.xoff().staticBytes() + pfc.headroomBytes());
        }
        return thresholds;
    }

    /** Each packet is a box. They leave to the right. */
    void addQueues(Element parent, Step step) {
        Element figure = parent.appendElement("figure").addClass("queues");
        Element caption = figure.appendElement("figcaption")
                .text("Switch S ")
                .appendElement("span")
                .addClass("note")
                .text("sends from the right end at " + Units.formatRate(setup.pathRateBps()) + ".");
        thresholds()
                .forEach((name, bytes) -> caption.appendText(" ")
                        .appendElement("span")
                        .addClass("key " + name.toLowerCase(Locale.ROOT))
                        .text((name.equals("headroom") ? "full" : name) + " at " + Units.formatBytes(bytes)));
        for (Step.QueueState queue : step.queues()) {
            figure.appendElement("span").text(queue.name());
            Element bar = figure.appendElement("div").addClass("queue");
            for (SentFrame sent : queue.frames()) {
                bar.appendElement("i")
                        .attr("style", "width:" + shareOf(sent.frame().wireLength()))
                        .attr("title", "#" + sent.number() + " " + sent.line());
            }
            thresholds()
                    .forEach((name, bytes) -> bar.appendElement("b")
                            .addClass(name.toLowerCase(Locale.ROOT))
                            .attr("style", "right:" + shareOf(bytes)));
            figure.appendElement("span").text(Units.formatBytes(queue.bytes()));
        }
    }

    private String shareOf(long bytes) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * bytes / fullScaleBytes);
    }

    /** The page's script moves the line of class {@code now} to the time of the step that it shows. */
    void addPlots(Element parent) {
        long endNs = Math.max(1, run.steps().get(run.steps().size() - 1).timeNs());
        Element plots = parent.appendElement("div").id("history").attr("data-end-ns", String.valueOf(endNs));
        addPlot(plots, History.Measure.QUEUE_BYTES, "Queue", fullScaleBytes, Units::formatBytes, endNs);
        addPlot(plots, History.Measure.RATE_BPS, "Rate allowed", Classroom.LINE_RATE_BPS, Units::formatRate, endNs);
        Svg last = addPlot(plots, History.Measure.ALPHA, "Alpha", 1, value -> String.valueOf((int) value), endNs);
        last.text(0, PLOT_HEIGHT_PX + 15, "0").addClass("start");
        last.text(WIDTH / 2, PLOT_HEIGHT_PX + 15, "time");
        last.text(WIDTH, PLOT_HEIGHT_PX + 15, Units.formatTime(endNs)).addClass("end");
    }

    private Svg addPlot(
            Element parent,
            History.Measure measure,
            String title,
            double top,
            DoubleFunction<String> format,
            long endNs) {
        Element plot = parent.appendElement("div");
        Element heading = plot.appendElement("div")
                .addClass("note")
                .appendElement("b")
                .text(title)
                .parent();
        Svg svg = new Svg(plot, "history", title + " over time", WIDTH, PLOT_HEIGHT_PX).withMargins(56, 4);
        for (double value : new double[] {0, top}) {
            double y = PLOT_HEIGHT_PX * (1 - value / top);
            svg.line(0, y, WIDTH, y).addClass("grid");
            svg.text(0, y + (value == 0 ? 0 : 8), value == 0 ? "0" : format.apply(value))
                    .addClass("end")
                    .attr("dx", "-5");
        }
        // Lines that lie on each other are drawn once, in the colour of the first.
        List<String> names = List.copyOf(run.history().of(measure).keySet());
        Map<List<History.Change>, List<String>> lines = names.stream()
                .collect(
                        Collectors.groupingBy(run.history().of(measure)::get, LinkedHashMap::new, Collectors.toList()));
        for (Map.Entry<List<History.Change>, List<String>> line : lines.entrySet()) {
            String colour = "line" + names.indexOf(line.getValue().get(0));
            List<History.Change> changes = line.getKey();
            svg.steps(
                            changes.stream()
                                    .mapToDouble(change -> Math.min(WIDTH, WIDTH * change.timeNs() / endNs))
                                    .toArray(),
                            changes.stream()
                                    .mapToDouble(change -> PLOT_HEIGHT_PX * (1 - change.value() / top))
                                    .toArray())
                    .addClass("curve " + colour);
            requireNonNull(heading)
                    .appendText(" ")
                    .appendElement("span")
                    .addClass("key " + colour)
                    .text(String.join(", ", line.getValue()));
        }
        svg.line(0, 0, 0, PLOT_HEIGHT_PX).addClass("now");
        return svg;
    }

    private double peakOf(History.Measure measure) {
        return run.history().of(measure).values().stream()
                .flatMap(List::stream)
                .mapToDouble(History.Change::value)
                .max()
                .orElse(0);
    }
}
