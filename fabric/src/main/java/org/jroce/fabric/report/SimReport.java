package org.jroce.fabric.report;

import java.util.List;
import java.util.stream.Stream;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SearchResult;
import org.jroce.fabric.run.SeedMeans;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.Sweep;
import org.jroce.fabric.run.Variant;
import org.jroce.report.Page;
import org.jroce.report.Plot;
import org.jsoup.nodes.Element;

/** The page for a simulation, or for a run on real hosts. */
public final class SimReport {

    private static final int MAX_ROWS = 40;
    private static final int MAX_CASE_ROWS = 1000;

    private SimReport() {}

    public static String of(StudyResult study) {
        Page page = new Page(study.title(), "sim");
        Element body = page.body();
        if (!study.description().isEmpty()) {
            body.appendElement("p").attr("style", "white-space: pre-line").text(study.description());
        }
        SearchResult search = study.search();
        if (search != null) {
            Element section = body.appendElement("section");
            section.appendElement("p").text(Tables.verdict(search));
            Tables.trials(search).addTo(section);
        }
        Sweep sweep = study.sweep();
        if (sweep != null) {
            addSweep(body.appendElement("section"), sweep, study.cases().get(0).variant());
        } else if (study.cases().size() > 1) {
            addContents(body.appendElement("section"), study.cases());
        }
        SlowdownPicture.addTo(body, study.cases());
        for (int i = 0; i < study.cases().size(); i++) {
            StudyResult.Case each = study.cases().get(i);
            String heading = sweep == null ? each.variant().name() : "The best point";
            addCase(body.appendElement("section").id("case" + i), heading, each);
        }
        return page.toHtml();
    }

    private static void addSweep(Element section, Sweep sweep, Variant best) {
        section.appendElement("h2").text("Goodput against latency");
        SweepTables.verdict(sweep, best)
                .forEach(sentence -> section.appendElement("p").text(sentence));
        new ParetoPicture(sweep).addTo(section);
        SweepTables.points(sweep, sweep.points()).addTo(section);
    }

    private static void addContents(Element section, List<StudyResult.Case> cases) {
        Element links = section.appendElement("nav");
        for (int i = 0; i < cases.size(); i++) {
            links.appendElement("a")
                    .attr("href", "#case" + i)
                    .text(cases.get(i).variant().name());
        }
        Stream.of(Tables.cases(cases, MAX_CASE_ROWS), CollectiveTables.cases(cases, MAX_CASE_ROWS))
                .filter(table -> !table.isEmpty())
                .forEach(table -> table.addTo(section));
    }

    private static void addCase(Element section, String heading, StudyResult.Case each) {
        Result result = each.result();
        if (!heading.isEmpty()) {
            section.appendElement("h2").text(heading);
        }
        section.appendElement("p").appendElement("code").text(each.variant().describe());
        if (each.outcome().isSimulated() && !each.variant().review().isEmpty()) {
            section.appendElement("p").text(StudyReview.HEADING + ":");
            Element review = section.appendElement("ul").addClass("review");
            each.variant()
                    .review()
                    .forEach(finding -> review.appendElement("li").text(finding.text()));
        }
        SeedMeans means = each.seeds();
        if (means != null) {
            section.appendElement("p").text(SeedTables.heading(means));
            SeedTables.of(means, MAX_ROWS, bucket -> true).forEach(table -> table.addTo(section));
            section.appendElement("p").text(SeedTables.firstSeed(result));
        }
        section.appendElement("p").text(Tables.totals(each.outcome()));
        Element findings = section.appendElement("ul").addClass("findings");
        result.findings()
                .forEach(finding ->
                        findings.appendElement("li").addClass(finding.kind()).text(finding.text()));
        CollectiveTables.advice(result)
                .forEach(advice -> findings.appendElement("li").text(advice));
        Tables.tenants(result, MAX_ROWS).addTo(section);
        CollectiveTables.of(result, MAX_ROWS).forEach(table -> table.addTo(section));
        SlowdownTables.addTo(section, result);
        if (each.outcome().isSimulated()) {
            new TopologyPicture(each.outcome().topology(), result).addTo(section);
        } else {
            Tables.hosts(each.outcome().hosts(), MAX_CASE_ROWS).addTo(section);
        }

        Element plots = section.appendElement("div").addClass("plots");
        for (Plot plot : each.outcome().plots()) {
            if (plot.lines().isEmpty()) {
                Page.addNote(section, plot.title() + ": nothing to plot.");
            } else {
                Page.addPlot(plots, plot, result.warmupUs());
            }
        }
        Tables.flows(result, MAX_ROWS).addTo(section);
        if (each.outcome().isSimulated()) {
            Tables.queues(result.queues(), MAX_ROWS / 2).addTo(section);
        }
    }
}
