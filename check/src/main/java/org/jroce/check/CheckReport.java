package org.jroce.check;

import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.check.CheckResult.TracedPacket;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.report.LadderArrow;
import org.jroce.report.LadderPicture;
import org.jroce.report.Page;
import org.jroce.report.Plot;
import org.jsoup.nodes.Element;

/** The HTML page of a peer's verdicts. It holds each check's packets, as a ladder diagram and as a pcap file. */
public final class CheckReport {
    private static final int MAX_ARROWS = 24;

    private CheckReport() {}

    public static String of(CheckOutput output) {
        Page page = new Page("Checks of " + output.peer(), "inspect");
        page.body().appendElement("p").text(output.totals());
        if (output.error() != null) {
            page.body().appendElement("pre").addClass("check fail").text("The checks ended early: " + output.error());
        }
        output.results().forEach(result -> add(page.body(), result));
        return page.toHtml();
    }

    private static void add(Element body, CheckResult result) {
        Judgement judgement = result.judgement();
        Plot curve = judgement.curve();
        Element details = body.appendElement("details")
                .addClass("check")
                .addClass(judgement.verdict().toString())
                .id(result.check().name());
        details.attr("open", judgement.verdict() == CheckVerdict.FAIL || curve != null);
        Element summary = details.appendElement("summary");
        summary.appendElement("b").text(judgement.verdict().toString());
        summary.appendElement("code").text(result.check().name());
        summary.appendText(" " + result.check().rule());
        details.appendElement("p")
                .text((judgement.expected().isEmpty() ? "" : "Expected: " + judgement.expected() + ". ") + "Seen: "
                        + judgement.seen() + ". ")
                .appendElement("a")
                .attr("download", result.check().name() + ".pcap")
                .attr(
                        "href",
                        "data:application/vnd.tcpdump.pcap;base64,"
                                + Base64.getEncoder().encodeToString(result.toPcap()))
                .text("Its packets");
        if (curve != null) {
            Page.addPlot(details, curve, 0);
            return;
        }
        List<TracedPacket> packets = result.packets();
        LadderPicture.addTo(
                details,
                "jroce",
                "the peer",
                IntStream.range(0, Math.min(packets.size(), MAX_ARROWS))
                        .mapToObj(i -> new LadderArrow(
                                i + 1,
                                packets.get(i).timeNs() - packets.get(0).timeNs(),
                                packets.get(i).wasSent(),
                                packets.get(i).line().toString()))
                        .toList());
    }
}
