package org.jroce.inspect.report;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.Finding;
import org.jroce.inspect.drawing.CaptureDrawings;
import org.jroce.report.Cells;
import org.jroce.report.Page;
import org.jsoup.nodes.Element;

/** The page for a capture. */
public final class InspectReport {
    private static final int MAX_ROWS = 200;

    /** The others start folded, so that the pictures are not screens away. */
    private static final int SHOWN_FINDINGS = 5;

    private static final Pattern REFERENCE = Pattern.compile("[Ff]rame (\\d{1,18})\\b|^Connection (\\d{1,9})");

    /** The kinds of finding whose text names a frame, but not its connection. */
    private static final Set<String> WITHOUT_CONNECTION = Set.of("marks", "pauses");

    private final CaptureDrawings drawings;
    private final DrawingSections sections;

    private InspectReport(Analysis analysis, CaptureDrawings drawings) {
        this.drawings = drawings;
        Set<Long> firstMarkAndPauses = analysis.findings().stream()
                .filter(finding -> WITHOUT_CONNECTION.contains(finding.kind()))
                .flatMap(finding -> finding.frames().stream())
                .collect(Collectors.toSet());
        this.sections = new DrawingSections(analysis, drawings, firstMarkAndPauses);
    }

    public static String of(String title, Analysis analysis, CaptureDrawings drawings) {
        Page page = new Page(title, "inspect");
        Element body = page.body();
        body.appendElement("p").text(InspectTables.totals(analysis));
        Element findings = body.appendElement("section").id("findings");
        InspectTables.all(analysis, MAX_ROWS).forEach(table -> table.addTo(body));
        InspectReport report = new InspectReport(analysis, drawings);
        report.sections.addTo(body);
        // They come last, because they link only to the frames that the ladders have.
        report.addFindings(findings, analysis);
        return page.toHtml();
    }

    private void addFindings(Element section, Analysis analysis) {
        Element list = section.appendElement("ul").addClass("findings");
        if (analysis.warning() != null) {
            list.appendElement("li").text(analysis.warning());
        }
        List<String> texts = InspectTables.findings(analysis, MAX_ROWS).toList();
        for (int i = 0; i < texts.size(); i++) {
            if (i == SHOWN_FINDINGS) {
                Element more = section.appendElement("details").addClass("more");
                more.appendElement("summary")
                        .text(Cells.count(Math.min(analysis.findings().size(), MAX_ROWS) - i, "more finding"));
                list = more.appendElement("ul").addClass("findings");
            }
            Element item = list.appendElement("li");
            addWithLinks(item, texts.get(i));
            if (i < Math.min(analysis.findings().size(), MAX_ROWS)) {
                nameLadder(item, analysis.findings().get(i));
            }
        }
        if (analysis.findings().stream().anyMatch(finding -> finding.relativePsn() != null)) {
            Page.addNote(section, "A PSN in brackets is relative: it counts from the first of its connection.");
        }
    }

    private void addWithLinks(Element item, String text) {
        int done = 0;
        for (Matcher found = REFERENCE.matcher(text); found.find(); ) {
            boolean isFrame = found.group(1) != null;
            long number = Long.parseLong(found.group(isFrame ? 1 : 2));
            if (isFrame
                    ? sections.ladderOf(number) != null
                    : drawings.connections().containsKey((int) number)) {
                String id = isFrame ? DrawingSections.idOfFrame(number) : DrawingSections.idOfConnection((int) number);
                item.appendText(text.substring(done, found.start()));
                item.appendElement("a").attr("href", "#" + id).text(found.group());
                done = found.end();
            }
        }
        item.appendText(text.substring(done));
    }

    private void nameLadder(Element item, Finding finding) {
        String ladder = WITHOUT_CONNECTION.contains(finding.kind())
                ? sections.ladderOf(finding.frames().get(0))
                : null;
        if (ladder != null) {
            item.appendText(" That frame is in the ladder of " + ladder + ".");
        }
    }
}
