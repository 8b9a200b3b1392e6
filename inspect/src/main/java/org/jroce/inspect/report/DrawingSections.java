package org.jroce.inspect.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.ConnectionResult;
import org.jroce.inspect.drawing.CaptureDrawings;
import org.jroce.inspect.drawing.FrameEvent;
import org.jroce.inspect.drawing.Ladders;
import org.jroce.inspect.drawing.Spots;
import org.jroce.report.Cells;
import org.jroce.report.LadderArrow;
import org.jroce.report.LadderPicture;
import org.jroce.report.Page;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;

/** The pictures of a capture's page, with a section for each connection. */
final class DrawingSections {
    /** With more connections than this, only the ladders of the first mark and the first pauses start unfolded. */
    private static final int FEW_CONNECTIONS = 4;

    private static final int SHOWN_LADDERS = 12;
    private static final int MAX_LISTED_RANGES = 50;

    private final Analysis analysis;
    private final CaptureDrawings drawings;
    private final Set<Long> openFrames;
    private final Map<Long, String> ladderNames = new HashMap<>();

    /** @param openFrames the ladders that have these start unfolded */
    DrawingSections(Analysis analysis, CaptureDrawings drawings, Set<Long> openFrames) {
        this.openFrames = openFrames;
        this.analysis = analysis;
        this.drawings = drawings;
    }

    static String idOfFrame(long frame) {
        return "frame-" + frame;
    }

    static String idOfConnection(int number) {
        return "connection-" + number;
    }

    /** Names the ends whose ladder shows this frame. Null if none does, or until the sections have been added. */
    @Nullable
    String ladderOf(long frame) {
        return ladderNames.get(frame);
    }

    void addTo(Element body) {
        if (!drawings.overview().events.isEmpty()) {
            Element section = body.appendElement("section").id("events");
            section.appendElement("h2").text("All events");
            PsnPicture.addOverview(section, drawings.overview());
            Page.addNote(
                    section,
                    "No plot on this page leaves out an event. Those that fall on the same spot are merged into one"
                            + " line, and the legend counts them all.");
        }
        addContents(body);
        drawings.connections()
                .forEach((number, drawing) ->
                        addConnection(body, analysis.connections().get(number), drawing));
        if (!drawings.hostPairs().isEmpty()) {
            addHostPairs(body.appendElement("section").id("no-connection"));
        }
    }

    private void addContents(Element body) {
        if (drawings.connections().size() < 2) {
            return;
        }
        Element section = body.appendElement("section").id("pictures");
        section.appendElement("h2").text("Pictures of the connections");
        Element links = section.appendElement("nav").attr("aria-label", "Connections");
        for (int number : drawings.connections().keySet()) {
            links.appendElement("a").attr("href", "#" + idOfConnection(number)).text(String.valueOf(number));
        }
        List<ConnectionResult> leftOut = analysis.connections().stream()
                .filter(each -> !drawings.connections().containsKey(each.number()))
                .toList();
        if (!leftOut.isEmpty()) {
            section.appendElement("p")
                    .text("A page draws " + CaptureDrawings.MAX_CONNECTIONS + " connections. It prefers those with"
                            + " faults, and then those with congestion. It leaves out " + Cells.count(leftOut.size())
                            + ": " + rangesOf(leftOut) + ". To see one, cut it out of the capture by its QP numbers,"
                            + " which the JSON has. For connection "
                            + leftOut.get(0).number() + ":");
            section.appendElement("pre").text(commandFor(leftOut.get(0)));
        }
    }

    private static String rangesOf(List<ConnectionResult> connections) {
        List<String> ranges = new ArrayList<>();
        for (int start = 0, end = 0; end < connections.size(); end++) {
            int last = connections.get(end).number();
            if (end + 1 == connections.size() || connections.get(end + 1).number() != last + 1) {
                ranges.add((start == end ? "" : connections.get(start).number() + " to ") + last);
                start = end + 1;
            }
        }
        return ranges.stream().limit(MAX_LISTED_RANGES).collect(Collectors.joining(", "))
                + (ranges.size() > MAX_LISTED_RANGES ? ", and all later ones that have no link above" : "");
    }

    private static String commandFor(ConnectionResult connection) {
        String filter = Stream.of(
                        connection.requester().qp(), connection.responder().qp())
                .filter(Objects::nonNull)
                .map(qp -> String.format(Locale.ROOT, "infiniband.bth.destqp == 0x%06x", qp))
                .collect(Collectors.joining(" or "));
        return "tshark -r CAPTURE -Y '" + filter + "' -w - | jroce inspect - --report one.html";
    }

    private void addConnection(Element body, ConnectionResult connection, CaptureDrawings.Drawing drawing) {
        Element section = body.appendElement("section").id(idOfConnection(connection.number()));
        section.appendElement("h2").text("Connection " + connection.number());
        String ends = connection.requester() + " to " + connection.responder();
        section.appendElement("p")
                .text(connection.service() + " from " + ends + ", " + Cells.count(connection.packets(), "packet")
                        + ".");
        long drawnPackets = drawing.plot().packets.values().stream()
                .mapToLong(Spots::frames)
                .sum();
        if (drawnPackets < connection.packets()) {
            Page.addNote(
                    section,
                    "It took the place of a quieter connection, so its pictures lack its first "
                            + Cells.count(connection.packets() - drawnPackets, "packet") + ".");
        }
        Element columns = section.appendElement("div").addClass("pictures");
        PsnPicture.addTo(columns, drawing.plot(), connection.firstPsn(), drawings.overview());
        addLadders(
                columns.appendElement("div"),
                drawing.ladders(),
                new CaptureDrawings.LadderEnds(endOf(connection.requester()), endOf(connection.responder())),
                "connection " + connection.number() + ", from " + ends,
                "Relative PSNs, counted from PSN " + connection.firstPsn() + ".");
    }

    /** On a narrow screen, the line breaks before the QP and not inside it. */
    private static String endOf(ConnectionResult.QpAddress end) {
        return end.toString().replace("QP ", "QP\u00a0");
    }

    private void addHostPairs(Element section) {
        section.appendElement("h2").text("Frames of no connection");
        if (drawings.lacksHostPairs()) {
            Page.addNote(
                    section,
                    "Only the first " + CaptureDrawings.MAX_HOST_PAIRS + " pairs of hosts are drawn. --list prints"
                            + " the packets of all.");
        }
        drawings.hostPairs().forEach((hosts, ladders) -> {
            String name = hosts.left() + " and " + hosts.right();
            section.appendElement("h3").text(name);
            addLadders(section, ladders, hosts, name, "");
        });
    }

    private void addLadders(
            Element parent, Ladders ladders, CaptureDrawings.LadderEnds ends, String name, String note) {
        List<Ladders.LadderExcerpt> excerpts = ladders.excerpts();
        // The first ladder with an event is the one to see, or else the start.
        int openIndex = excerpts.size() > 1 && excerpts.get(0).events().isEmpty() ? 1 : 0;
        Element list = parent;
        for (int i = 0; i < excerpts.size(); i++) {
            if (i == SHOWN_LADDERS) {
                list = parent.appendElement("details").addClass("more");
                list.appendElement("summary").text(Cells.count(excerpts.size() - i, "more ladder"));
            }
            Ladders.LadderExcerpt excerpt = excerpts.get(i);
            boolean isOpen = (i == openIndex && drawings.connections().size() <= FEW_CONNECTIONS)
                    || excerpt.arrows().stream().anyMatch(arrow -> openFrames.contains(arrow.frame()));
            Element details = list.appendElement("details").addClass("excerpt").attr("open", isOpen);
            details.appendElement("summary").text(titleOf(excerpt, ladders.isWhole()));
            String caption = note
                    + (excerpt.events().contains(FrameEvent.PAUSE) && !note.isEmpty()
                            ? " A pause frame names no connection, so this one, which sent data just before, and the"
                                    + " direction of the arrow are a guess."
                            : "");
            if (!caption.isEmpty()) {
                Page.addNote(details, caption);
            }
            addAnchors(LadderPicture.addTo(details, ends.left(), ends.right(), excerpt.arrows()), name);
        }
        if (ladders.faultsLeftOut() > 0) {
            Page.addNote(
                    parent,
                    "The ladders round faults end after " + Cells.count(CaptureDrawings.MAX_ARROWS) + " arrows on a"
                            + " page. Later frames with a fault are only in the plots, and in the output of --list: "
                            + Cells.count(ladders.faultsLeftOut()) + " here.");
        }
    }

    private static String titleOf(Ladders.LadderExcerpt excerpt, boolean isWhole) {
        List<LadderArrow> arrows = excerpt.arrows();
        long first = arrows.get(0).frame();
        long last = arrows.get(arrows.size() - 1).frame();
        String frames = first == last ? "frame " + first : "frames " + first + " to " + last;
        String events = excerpt.events().stream().map(FrameEvent::label).collect(Collectors.joining(", "));
        return StringUtils.capitalize(frames) + ": "
                + (isWhole ? "all its packets" : events.isEmpty() ? "the first packets" : events);
    }

    /** The packets of a GSO batch share a frame, whose link leads to the first of them. */
    private void addAnchors(Element ladder, String name) {
        for (Element row : ladder.select("li[data-frame]")) {
            long frame = Long.parseLong(row.attr("data-frame"));
            if (ladderNames.putIfAbsent(frame, name) == null) {
                row.id(idOfFrame(frame));
            }
        }
    }
}
