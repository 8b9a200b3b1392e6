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
import org.jroce.report.Table;
import org.jsoup.nodes.Element;

/** The page for a simulation, or for a run on real hosts. */
public final class SimReport {
    private static final int MAX_ROWS = 40;
    private static final int MAX_PAUSED_LINKS = 10;
    private static final int MAX_CASE_ROWS = 1000;

    private final StudyResult study;
    private final List<StudyResult.Case> cases;
    private final Page page;
    private final Element contents;

    private SimReport(StudyResult study) {
        this.study = study;
        this.cases = study.cases();
        this.page = new Page(study.title(), "sim");
        if (!study.description().isEmpty()) {
            page.body().appendElement("p").addClass("description").text(study.description());
        }
        this.contents = page.body().appendElement("nav");
    }

    public static String of(StudyResult study) {
        return new SimReport(study).toHtml();
    }

    private String toHtml() {
        addComparison();
        Element findings = addSection("findings", study.sweep() == null ? "Findings" : "Findings at the best point");
        if (cases.get(0).seeds() != null) {
            Page.addNote(findings, "The findings and the plots over time are those of the first seed alone.");
        }
        Element cards = findings.appendElement("div").addClass("side-by-side");
        for (int i = 0; i < cases.size(); i++) {
            addFindings(cards.appendElement("section").addClass("case").id("case" + i), cases.get(i));
        }
        int colouredCases = SlowdownPicture.casesIn(cases);
        if (colouredCases > 0) {
            SlowdownPicture.addTo(addSection("slowdown", "Slowdown by flow size"), cases);
        }
        new TimePlots(cases, colouredCases).addTo(addSection("plots", "Over time"));
        for (int i = 0; i < cases.size(); i++) {
            String heading =
                    cases.size() > 1 ? "Tables of " + cases.get(i).variant().name() : "Tables";
            addTables(addSection("tables" + i, heading).appendElement("div").addClass("tables"), cases.get(i));
        }
        return page.toHtml();
    }

    private Element addSection(String id, String heading) {
        contents.appendElement("a").attr("href", "#" + id).text(heading);
        Element section = page.body().appendElement("section").id(id);
        section.appendElement("h2").text(heading);
        return section;
    }

    private void addComparison() {
        WhoseLatency whose = new WhoseLatency(cases.get(0).result());
        SearchResult search = study.search();
        Sweep sweep = study.sweep();
        if (search != null) {
            Element section = addSection("search", "The highest rate");
            section.appendElement("p").text(Tables.verdict(search) + " " + whose.sentence());
            Tables.trials(search).addTo(section);
        } else if (sweep != null) {
            Element section = addSection("sweep", "The sweep");
            SweepTables.verdict(sweep, cases.get(0).variant(), whose)
                    .forEach(sentence -> section.appendElement("p").text(sentence));
            new ParetoPicture(sweep, whose).addTo(section);
            SweepTables.points(sweep, sweep.points(), whose).addTo(section);
        } else if (cases.size() > 1) {
            addAll(
                    addSection("cases", "The cases").appendElement("div").addClass("tables"),
                    Stream.of(Tables.cases(cases, MAX_CASE_ROWS), CollectiveTables.cases(cases, MAX_CASE_ROWS)));
        }
    }

    private static void addFindings(Element card, StudyResult.Case each) {
        Result result = each.result();
        Variant variant = each.variant();
        Element words = card.appendElement("div");
        if (!variant.name().isEmpty()) {
            words.appendElement("h3").text(variant.name());
        }
        if (!variant.describe().isEmpty()) {
            words.appendElement("p").appendElement("code").text(variant.describe());
        }
        Page.addNote(words, Tables.totals(each.outcome()));
        Element findings = words.appendElement("ul").addClass("findings");
        result.findings()
                .forEach(finding ->
                        findings.appendElement("li").addClass(finding.kind()).text(finding.text()));
        new Highlights(result)
                .victimText()
                .ifPresent(
                        text -> findings.appendElement("li").addClass("victim").text(text));
        CollectiveTables.advice(result)
                .forEach(advice -> findings.appendElement("li").text(advice));
        if (!each.outcome().isSimulated()) {
            Tables.hosts(each.outcome().hosts(), MAX_CASE_ROWS).addTo(card);
            return;
        }
        if (!variant.review().isEmpty()) {
            words.appendElement("p").text(StudyReview.HEADING + ":");
            Element review = words.appendElement("ul").addClass("review");
            variant.review().forEach(finding -> review.appendElement("li").text(finding.text()));
        }
        TopologyPicture.addTo(card, new Tiers(each.outcome().topology(), result));
    }

    private static void addTables(Element parent, StudyResult.Case each) {
        Result result = each.result();
        Highlights highlights = new Highlights(result);
        SeedMeans means = each.seeds();
        if (means != null) {
            parent.appendElement("p").text(SeedTables.heading(means));
            addAll(parent, SeedTables.of(means, new WhoseLatency(result), MAX_ROWS, bucket -> true).stream());
            parent.appendElement("p").text(SeedTables.firstSeed(result));
        }
        Tables.tenants(result, MAX_ROWS)
                .marking(tenant -> highlights.hasTenant(tenant.name()))
                .addTo(parent);
        addAll(parent, CollectiveTables.of(result, MAX_ROWS).stream());
        SlowdownTables.addTo(parent, result);
        addAll(
                parent,
                Stream.of(
                        Tables.flows(result, MAX_ROWS).marking(highlights::has),
                        Tables.queues(result.queues(), MAX_ROWS / 2)
                                .marking(queue -> highlights.hasPlace(queue.name())),
                        Tables.pausedLinks(highlights, MAX_PAUSED_LINKS)));
    }

    private static void addAll(Element parent, Stream<Table<?>> tables) {
        tables.filter(table -> !table.isEmpty()).forEach(table -> table.addTo(parent));
    }
}
