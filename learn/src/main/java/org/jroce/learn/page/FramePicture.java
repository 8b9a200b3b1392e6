package org.jroce.learn.page;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.learn.room.SentFrame;
import org.jroce.report.Field;
import org.jroce.report.Fields;
import org.jsoup.nodes.Element;

/** A frame's fields as a table, and its bytes as a dump in which each header has its colour. */
final class FramePicture {
    /** Ethernet, IPv6, UDP, the BTH and a RETH fit in this, with some payload. */
    private static final int LINES_BEFORE_GAP = 7;

    private static final int LINES_AFTER_GAP = 1;

    private FramePicture() {}

    /** The fields that a lesson is about. A length is the RETH's, and not UDP's. */
    static void addTaught(Element parent, SentFrame sent, List<String> names) {
        List<Field> taught = sent.fields().stream()
                .filter(field -> names.contains(field.name()))
                .filter(field -> !(field.header().equals("UDP") && field.name().equals("length")))
                .toList();
        Element table = parent.appendElement("table").addClass("fields taught");
        taught.forEach(field -> addRow(table, field, field.header() + " " + field.name()));
    }

    static void addWhole(Element parent, SentFrame sent) {
        List<Field> fields = sent.fields();
        List<String> headers = fields.stream().map(Field::header).distinct().toList();
        addDump(parent.appendElement("div").addClass("dump"), sent.frame().toBytes(), fields, headers);
        Element tables = parent.appendElement("div").addClass("headers");
        for (String header : headers) {
            Element table = tables.appendElement("table").addClass("fields " + colourOf(header, headers));
            table.appendElement("caption").text(header);
            fields.stream()
                    .filter(field -> field.header().equals(header))
                    .forEach(field -> addRow(table, field, field.name()));
        }
    }

    private static void addRow(Element table, Field field, String name) {
        Element row = table.appendElement("tr").attr("data-offset", String.valueOf(field.offset()));
        row.appendElement("td").attr("title", "Offset in bytes").text(String.valueOf(field.offset()));
        Stream.of(name, field.hex(), field.meaning())
                .forEach(cell -> row.appendElement("td").text(cell));
    }

    /** The middle of a long payload is left out, since it would push the ICRC off the screen. */
    private static void addDump(Element dump, byte[] bytes, List<Field> fields, List<String> headers) {
        int lines = (bytes.length - 1) / Fields.DUMP_LINE_BYTES + 1;
        int leftOut = lines - LINES_BEFORE_GAP - LINES_AFTER_GAP - 1;
        for (int line = 0; line < lines; line++) {
            if (line == LINES_BEFORE_GAP && leftOut > 1) {
                dump.appendElement("div")
                        .addClass("note")
                        .text(leftOut * Fields.DUMP_LINE_BYTES + " more bytes of payload");
                line += leftOut;
            }
            int start = line * Fields.DUMP_LINE_BYTES;
            int end = Math.min(bytes.length, start + Fields.DUMP_LINE_BYTES);
            Element row = dump.appendElement("div");
            row.appendElement("b").text(String.valueOf(start));
            int at = start;
            for (Field field : fields) {
                int fieldEnd = Math.min(end, field.offset() + field.lengthBytes());
                if (fieldEnd > at) {
                    addBytes(row, bytes, at, fieldEnd)
                            .addClass(colourOf(field.header(), headers))
                            .attr("data-offset", String.valueOf(field.offset()))
                            .attr("title", field.header() + " " + field.name());
                    at = fieldEnd;
                }
            }
            if (at < end) {
                addBytes(row, bytes, at, end).attr("title", "Ethernet's padding");
            }
        }
    }

    private static Element addBytes(Element row, byte[] bytes, int start, int end) {
        return row.appendElement("span").text(HexFormat.ofDelimiter(" ").formatHex(bytes, start, end));
    }

    private static String colourOf(String header, List<String> headers) {
        return "line" + headers.indexOf(header);
    }
}
