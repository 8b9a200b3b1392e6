package org.jroce.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jsoup.nodes.DataNode;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.DocumentType;
import org.jsoup.nodes.Element;

/** An HTML page that holds all it needs. */
public final class Page {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final String POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

    private final Document page = Document.createShell("");

    public Page(String title) {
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
        page.title(title);
        embed(page.head(), "style", UPLOT + "uPlot.min.css", "report.css");
        body().appendElement("h1").text(title);
    }

    public Element body() {
        return page.body();
    }

    public String toHtml() {
        if (!page.select("[data-plot]").isEmpty()) {
            embed(body(), "script", UPLOT + "uPlot.iife.min.js", "report.js");
        }
        if (!page.select(".step").isEmpty()) {
            embed(body(), "script", "lesson.js");
        }
        return page.outerHtml();
    }

    public static void addPlot(Element parent, Plot plot, double warmupUs) {
        parent.appendElement("figure")
                .attr("data-plot", Json.treeOf(plot).put("warmup_us", warmupUs).toString())
                .appendElement("figcaption")
                .text(plot.title());
    }

    public static void addTable(Element parent, Table table) {
        Element element = parent.appendElement("div").addClass("table").appendElement("table");
        addRow(element.appendElement("thead"), "th", table.headings(), table.nameColumns());
        Element rows = element.appendElement("tbody");
        table.rows().forEach(row -> addRow(rows, "td", row, table.nameColumns()));
        if (table.rowsLeftOut() > 0) {
            parent.appendElement("p")
                    .addClass("note")
                    .text(Cells.count(table.rowsLeftOut()) + " more are in the JSON.");
        }
    }

    private static void addRow(Element parent, String tag, List<String> cells, int nameColumns) {
        Element row = parent.appendElement("tr");
        cells.forEach(cell -> row.appendElement(tag).text(cell));
        row.children().stream().limit(nameColumns).forEach(cell -> cell.addClass("name"));
    }

    private static void embed(Element parent, String tag, String... resources) {
        for (String resource : resources) {
            try (InputStream in = requireNonNull(Page.class.getResourceAsStream(resource))) {
                parent.appendElement(tag).appendChild(new DataNode(new String(in.readAllBytes(), UTF_8)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
