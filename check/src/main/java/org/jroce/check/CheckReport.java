package org.jroce.check;

import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jroce.check.CheckResult.TracedPacket;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.core.wire.Operation;
import org.jroce.report.Cells;
import org.jroce.report.LadderArrow;
import org.jroce.report.LadderPicture;
import org.jroce.report.Page;
import org.jroce.report.Plot;
import org.jsoup.nodes.Element;

/** The HTML page of a peer's verdicts. It holds each check's packets, as a ladder diagram and as a pcap file. */
public final class CheckReport {
    private static final int OPENING_ARROWS = 24;
    private static final int ARROWS_ROUND_SEEN = 6;

    private CheckReport() {}

    public static String of(CheckOutput output) {
        Page page = new Page("Checks of " + output.peer(), "inspect");
        Element body = page.body();
        body.appendElement("p").text(output.totals());
        if (output.error() != null) {
            body.appendElement("pre").addClass("check fail").text("The checks ended early: " + output.error());
        }
        if (output.count(CheckVerdict.FAIL) > 0) {
            Element links = body.appendElement("nav").appendText("Failed: ");
            output.results().stream()
                    .filter(result -> result.judgement().verdict() == CheckVerdict.FAIL)
                    .map(result -> result.check().name())
                    .forEach(name ->
                            links.appendElement("a").attr("href", "#" + name).text(name));
        }
        if (!output.results().isEmpty()) {
            Page.addNote(body, "PSNs are relative: each end's first is 0. The pcap files have the true ones.");
        }
        output.results().forEach(result -> add(body, result));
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
        summary.appendElement("b").text(judgement.verdict() + " ");
        summary.appendElement("code").text(result.check().name() + " ");
        summary.appendElement("span").text(result.check().rule());
        Element facts = details.appendElement("dl");
        if (!judgement.expected().isEmpty()) {
            facts.appendElement("dt").text("Expected");
            facts.appendElement("dd").text(judgement.expected());
        }
        facts.appendElement("dt").text("Seen");
        facts.appendElement("dd").text(judgement.seen());
        if (curve != null) {
            Page.addPlot(details, curve, 0);
        } else if (!result.packets().isEmpty()) {
            addLadder(details, result);
        }
        if (!result.packets().isEmpty()) {
            details.appendElement("p")
                    .appendElement("a")
                    .attr("download", result.check().name() + ".pcap")
                    .attr(
                            "href",
                            "data:application/vnd.tcpdump.pcap;base64,"
                                    + Base64.getEncoder().encodeToString(result.toPcap()))
                    .text("Save " + Cells.count(result.packets().size(), "packet") + " as a pcap file");
        }
    }

    /** It has the first packets, and those round the one that decided the verdict. */
    private static void addLadder(Element details, CheckResult result) {
        List<TracedPacket> packets = result.packets();
        TracedPacket seen = result.judgement().seenPacket();
        int seenIndex = seen == null ? -1 : packets.indexOf(seen);
        boolean hasFailed = result.judgement().verdict() == CheckVerdict.FAIL;
        List<LadderArrow> arrows = new ArrayList<>();
        Set<String> earlier = new HashSet<>();
        for (int i = 0, lastShown = -1; i < packets.size(); i++) {
            TracedPacket packet = packets.get(i);
            // Two QPs use the same relative PSNs.
            boolean isResent = result.check().queuePairs() == 1 && isResent(packet, earlier);
            if (i < OPENING_ARROWS || Math.abs(i - seenIndex) <= ARROWS_ROUND_SEEN) {
                String text = packet.line()
                        + (isResent ? " (resent)" : "")
                        + (i != seenIndex ? "" : hasFailed ? " (fails the check)" : " (as expected)");
                arrows.add(
                        new LadderArrow(i + 1, packet.timeNs() - packets.get(0).timeNs(), packet.wasSent(), text)
                                .with(LadderArrow.Trait.RESENT, isResent)
                                .with(LadderArrow.Trait.NOTABLE, hasFailed && i == seenIndex)
                                .with(LadderArrow.Trait.AFTER_OMISSION, lastShown < i - 1));
                lastShown = i;
            }
        }
        LadderPicture.addTo(details, "jroce", "the peer", arrows)
                .select("li[data-frame=" + (seenIndex + 1) + "]")
                .addClass("seen");
        if (arrows.size() < packets.size()) {
            Page.addNote(
                    details,
                    "The ladder shows " + arrows.size() + " of the " + Cells.count(packets.size())
                            + " packets in the pcap file.");
        }
    }

    /** An ACK, a CNP or a pause frame may come again without being a resend. */
    private static boolean isResent(TracedPacket packet, Set<String> earlier) {
        Operation operation = packet.line().opcode().operation();
        return operation != Operation.ACK
                && !operation.isNotification()
                && !earlier.add(
                        packet.wasSent() + " " + operation + " " + packet.line().psn());
    }
}
