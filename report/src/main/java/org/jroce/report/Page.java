package org.jroce.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jsoup.nodes.DataNode;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.DocumentType;
import org.jsoup.nodes.Element;

/** An HTML page that holds all it needs. */
public final class Page {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final String POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

    private final Document page = Document.createShell("");

    /** @param styleSheet the name of the style sheet for this kind of page, such as {@code sim} */
    public Page(String title, String styleSheet) {
        page.outputSettings().prettyPrint(false);
        page.prependChild(new DocumentType("html", "", ""));
        page.expectFirst("html").attr("lang", "en");
        addMeta("charset", "utf-8");
        addMeta("http-equiv", "Content-Security-Policy").attr("content", POLICY);
        addMeta("name", "viewport").attr("content", "width=device-width, initial-scale=1");
        page.title(title);
        embed(page.head(), "style", UPLOT + "uPlot.min.css", "page.css", "plot.css", "ladder.css", styleSheet + ".css");
        LineBreaks.setText(body().appendElement("h1"), title); // It may be the path of a file.
    }

    private Element addMeta(String attribute, String value) {
        return page.head().appendElement("meta").attr(attribute, value);
    }

    public Element body() {
        return page.body();
    }

    public String toHtml() {
        if (!page.select("[data-plot]").isEmpty()) {
            embed(body(), "script", UPLOT + "uPlot.iife.min.js", "plot.js");
        }
        if (!page.select(".step").isEmpty()) {
            embed(body(), "script", "lesson.js");
        }
        return page.outerHtml();
    }

    public static void addPlot(Element parent, Plot plot, double warmupUs) {
        PlotFigure.of(plot, warmupUs).addTo(parent, plot.title());
    }

    public static void addNote(Element parent, String text) {
        parent.appendElement("p").addClass("note").text(text);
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
