package org.jroce.lab.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.fabric.result.Plot;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.study.StudyResult;
import org.jroce.fabric.study.Sweep;
import org.jroce.fabric.study.Variant;
import org.jroce.lab.output.Json;
import org.jroce.lab.table.Cells;
import org.jroce.lab.table.Table;
import org.jroce.lab.table.Tables;
import org.jsoup.nodes.DataNode;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.DocumentType;
import org.jsoup.nodes.Element;

/** One page that holds all it needs. */
public final class HtmlReport {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final String POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";
    private static final int MAX_ROWS = 40;
    private static final int MAX_CASE_ROWS = 1000;

    private HtmlReport() {}

    public static String of(StudyResult study) {
        Document page = Document.createShell("");
        page.outputSettings().prettyPrint(false);
        page.prependChild(new DocumentType("html", "", ""));
        page.expectFirst("html").attr("lang", "en");
        page.head().appendElement("meta").attr("charset", "utf-8");
        page.head()
                .appendElement("meta")
                .attr("http-equiv", "Content-Security-Policy")
                .attr("content", POLICY);
        page.head()
                .appendElement("meta")
                .attr("name", "viewport")
                .attr("content", "width=device-width, initial-scale=1");
        page.title(study.title());
        embed(page.head(), "style", UPLOT + "uPlot.min.css", "report.css");

        Element body = page.body();
        body.appendElement("h1").text(study.title());
        Sweep sweep = study.sweep();
        if (sweep != null) {
            addSweep(body.appendElement("section"), sweep, study.cases().get(0).variant());
        } else if (study.cases().size() > 1) {
            addContents(body.appendElement("section"), study.cases());
        }
        for (int i = 0; i < study.cases().size(); i++) {
            StudyResult.Case each = study.cases().get(i);
            addCase(
                    body.appendElement("section").id("case" + i),
                    sweep == null ? each.variant().name() : "The best point",
                    each);
        }
        embed(body, "script", UPLOT + "uPlot.iife.min.js", "report.js");
        return page.outerHtml();
    }

    private static void addSweep(Element section, Sweep sweep, Variant best) {
        section.appendElement("h2").text("Goodput against latency");
        section.appendElement("p").text(Tables.verdict(sweep, best));
        new ParetoPicture(sweep).addTo(section);
        addTable(section, Tables.points(sweep, sweep.points()));
    }

    private static void addContents(Element section, List<StudyResult.Case> cases) {
        Element links = section.appendElement("nav");
        IntStream.range(0, cases.size())
                .forEach(i -> links.appendElement("a")
                        .attr("href", "#case" + i)
                        .text(cases.get(i).variant().name()));
        addTable(section, Tables.cases(cases, MAX_CASE_ROWS));
    }

    private static void addCase(Element section, String heading, StudyResult.Case each) {
        Result result = each.result();
        if (!heading.isEmpty()) {
            section.appendElement("h2").text(heading);
        }
        section.appendElement("p").appendElement("code").text(each.variant().describe());
        section.appendElement("p").text(Tables.totals(result));
        Element findings = section.appendElement("ul").addClass("findings");
        result.findings()
                .forEach(finding ->
                        findings.appendElement("li").addClass(finding.kind()).text(finding.text()));
        addTable(section, Tables.tenants(result, MAX_ROWS));
        new TopologyPicture(each.outcome().topology(), result).addTo(section);

        Element plots = section.appendElement("div").addClass("plots");
        for (Plot plot : each.outcome().plots()) {
            if (plot.lines().isEmpty()) {
                section.appendElement("p").addClass("note").text(plot.title() + ": nothing to plot.");
            } else {
                plots.appendElement("figure")
                        .attr(
                                "data-plot",
                                Json.treeOf(plot)
                                        .put("warmup_us", result.warmupUs())
                                        .toString())
                        .appendElement("figcaption")
                        .text(plot.title());
            }
        }
        addTable(section, Tables.flows(result, MAX_ROWS));
        addTable(section, Tables.queues(result.queues(), MAX_ROWS / 2));
    }

    private static void addTable(Element parent, Table table) {
        Element element = parent.appendElement("div").addClass("table").appendElement("table");
        addRow(element.appendElement("thead"), "th", table.headings(), table.nameColumns());
        Element rows = element.appendElement("tbody");
        table.rows().forEach(row -> addRow(rows, "td", row, table.nameColumns()));
        if (table.rowsLeftOut() > 0) {
            parent.appendElement("p")
                    .addClass("note")
                    .text(Cells.count(table.rowsLeftOut()) + " more are in the JSON and the CSV.");
        }
    }

    private static void addRow(Element parent, String tag, List<String> cells, int nameColumns) {
        Element row = parent.appendElement("tr");
        cells.forEach(cell -> row.appendElement(tag).text(cell));
        row.children().stream().limit(nameColumns).forEach(cell -> cell.addClass("name"));
    }

    private static void embed(Element parent, String tag, String... resources) {
        for (String resource : resources) {
            try (InputStream in = requireNonNull(HtmlReport.class.getResourceAsStream(resource))) {
                parent.appendElement(tag).appendChild(new DataNode(new String(in.readAllBytes(), UTF_8)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
