package org.jroce.fabric.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.report.CasePlots.LineSubject;
import org.jroce.fabric.report.CasePlots.Topic;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Page;
import org.jroce.report.Plot;
import org.jroce.report.PlotFigure;
import org.jsoup.nodes.Element;

/** The plots over time: a row for each topic, in which the cases stand side by side. */
final class TimePlots {
    private final List<CasePlots> cases;
    private final List<Topic> topics;
    private final Map<String, Integer> memberCounts = new HashMap<>();
    private final Map<String, String> firstOwners = new HashMap<>();
    private final Map<String, LineSubject> victimsByLink = new HashMap<>();
    private final LineColours colours;
    private final Set<String> highlightedTraffic;

    /** @param coloursTaken how many of the first colours stand for cases elsewhere on the page */
    TimePlots(List<StudyResult.Case> all, int coloursTaken) {
        this.cases = all.stream().map(CasePlots::new).toList();
        this.topics = Stream.of(Topic.values())
                .filter(topic -> topic != Topic.TENANTS || cases.stream().anyMatch(CasePlots::needsTenants))
                .filter(topic -> cases.stream()
                        .anyMatch(each -> !each.plot(topic).lines().isEmpty()))
                .toList();
        subjects()
                .filter(subject -> !subject.id().equals(subject.ownerId()))
                .forEach(subject -> firstOwners.putIfAbsent(subject.id(), subject.ownerId()));
        cases.forEach(each -> victimsByLink.putAll(each.victimByLink()));
        firstOwners.values().forEach(owner -> memberCounts.merge(owner, 1, Integer::sum));
        Stream<String> colouredCases = IntStream.range(0, coloursTaken).mapToObj(place -> "case " + place);
        Stream<String> foremost = subjects()
                .filter(subject -> subject.isHighlighted() || thingOf(subject).startsWith(CasePlots.TENANT))
                .map(this::thingOf);
        this.colours = new LineColours(
                topics.stream()
                        .map(topic -> cases.stream()
                                .map(each -> each.subjects(topic).stream()
                                        .map(this::thingOf)
                                        .toList())
                                .toList())
                        .toList(),
                Stream.concat(colouredCases, foremost).distinct().toList(),
                subjects()
                        .filter(subject -> subject.note().equals(CasePlots.BOTTLENECK))
                        .filter(subject -> coloursTaken <= LineColours.PURPLE)
                        .map(this::thingOf)
                        .findFirst()
                        .orElse(null));
        // The eye should find a victim again in the case that cures it.
        this.highlightedTraffic = subjects()
                .filter(subject -> subject.isHighlighted() && subject.ownerId().startsWith(CasePlots.TENANT))
                .map(this::thingOf)
                .collect(Collectors.toSet());
    }

    /**
     * A tenant's only flow has the tenant's colour, a link's only queue the link's, and a victim's link the victim's.
     */
    private String thingOf(LineSubject line) {
        LineSubject subject = victimsByLink.getOrDefault(line.id(), line);
        String owner = firstOwners.getOrDefault(subject.id(), subject.id());
        return memberCounts.getOrDefault(owner, 0) == 1 ? owner : subject.id();
    }

    void addTo(Element section) {
        if (topics.isEmpty()) {
            Page.addNote(section, "There is nothing to plot.");
            return;
        }
        String note = (subjects().anyMatch(LineSubject::isHighlighted)
                        ? "A wide line, like a marked row in the tables, is what a finding is about. "
                        : "")
                + (cases.stream().map(each -> each.owner.result()).anyMatch(TimePlots::hasWarmUp)
                        ? "The shaded time is the warm-up, which the rates and paused times in the tables leave out."
                        : "");
        if (!note.isEmpty()) {
            Page.addNote(section, note.strip());
        }
        Element group = section.appendElement("div").addClass("plot-group");
        Element rows = cases.size() > 1 ? group : group.appendElement("div").addClass("side-by-side wide");
        topics.forEach(topic -> addRow(rows.appendElement("div").addClass("plot-row"), topic));
        if (cases.stream().anyMatch(each -> each.owner.outcome().isSimulated()) && !topics.contains(Topic.PAUSES)) {
            Page.addNote(section, Topic.PAUSES.textIfEmpty);
        }
    }

    private Stream<LineSubject> subjects() {
        return topics.stream().flatMap(topic -> cases.stream().flatMap(each -> each.subjects(topic).stream()));
    }

    private static boolean hasWarmUp(Result result) {
        return result.warmupUs() > result.idleUs();
    }

    private PlotFigure.LineStyle styleOf(LineSubject subject) {
        String thing = thingOf(subject);
        boolean isStrong = subject.isHighlighted() || highlightedTraffic.contains(thing);
        return new PlotFigure.LineStyle(colours.of(thing), isStrong, subject.group(), subject.note());
    }

    private void addRow(Element row, Topic topic) {
        List<String> titles = cases.stream()
                .map(each -> each.plot(topic))
                .filter(plot -> !plot.lines().isEmpty())
                .map(Plot::title)
                .distinct()
                .toList();
        row.appendElement("h3").text(titles.size() == 1 ? titles.get(0) : topic.title);
        Element cells = row.appendElement("div").addClass("side-by-side");
        for (CasePlots each : cases) {
            Plot plot = each.plot(topic);
            String name = cases.size() > 1 ? each.owner.variant().name() : "";
            Element cell;
            if (plot.lines().isEmpty()) {
                cell = cells.appendElement("figure");
                cell.appendElement("figcaption").text(name);
                Page.addNote(cell, each.textIfEmpty(topic));
            } else {
                List<PlotFigure.LineStyle> styles =
                        each.subjects(topic).stream().map(this::styleOf).toList();
                cell = new PlotFigure(
                                plot,
                                topic.quantity,
                                topic == Topic.QUEUES,
                                each.owner.result().warmupUs(),
                                styles)
                        .addTo(cells, titles.size() == 1 ? name : name + ": " + plot.title());
            }
            if (cases.size() > 1) {
                cell.attr("data-case", name);
            }
        }
    }
}
