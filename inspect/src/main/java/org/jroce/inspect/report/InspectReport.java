package org.jroce.inspect.report;

import java.util.stream.Stream;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.ConnectionDrawings;
import org.jroce.inspect.analysis.ConnectionResult;
import org.jroce.report.LadderPicture;
import org.jroce.report.Page;
import org.jsoup.nodes.Element;

/** The page for a capture. */
public final class InspectReport {
    private static final int MAX_ROWS = 200;

    private InspectReport() {}

    public static String of(String title, Analysis analysis, ConnectionDrawings drawings) {
        Page page = new Page(title, "inspect");
        Element body = page.body();
        body.appendElement("p").text(InspectTables.totals(analysis));
        Element findings = body.appendElement("ul").addClass("findings");
        Stream.concat(Stream.ofNullable(analysis.warning()), InspectTables.findings(analysis, MAX_ROWS))
                .forEach(text -> findings.appendElement("li").text(text));
        InspectTables.all(analysis, MAX_ROWS).forEach(table -> table.addTo(body));
        drawings.drawings().forEach((number, drawing) -> {
            ConnectionResult connection = analysis.connections().get(number);
            Element section = body.appendElement("section");
            section.appendElement("h2").text("Connection " + number);
            if (!drawing.dots().isEmpty()) {
                PsnPicture.addTo(section, drawing.dots());
            }
            String requester = connection.requester().toString();
            LadderPicture.addTo(section, requester, connection.responder().toString(), drawing.arrows());
        });
        return page.toHtml();
    }
}
