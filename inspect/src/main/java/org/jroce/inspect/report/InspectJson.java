package org.jroce.inspect.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.analysis.Analyser;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.capture.Captured;
import org.jroce.inspect.capture.IcrcState;
import org.jroce.report.Json;
import org.jspecify.annotations.Nullable;

/** Writes each packet as it is read, and the analysis after them, as one object. */
public final class InspectJson implements Analyser.Observer {
    private final Writer out;
    private final StringBuilder line = new StringBuilder();
    private String separator = "{\n  \"frames\" : [\n";

    public InspectJson(Writer out) {
        this.out = out;
    }

    /** Every value is a number or a fixed word, so nothing needs escaping. */
    @Override
    public void onPacket(Captured record, long timeNs, Packet packet, IcrcState icrc, Analyser.@Nullable Place place) {
        line.setLength(0);
        line.append(separator)
                .append("    {\"frame\":")
                .append(record.number())
                .append(",\"time_ns\":")
                .append(timeNs);
        line.append(",\"opcode\":")
                .append(packet.bth().opcode())
                .append(",\"qp\":")
                .append(packet.bth().destinationQp());
        line.append(",\"psn\":").append(packet.psn()).append(",\"icrc\":\"").append(icrc.label());
        line.append("\",\"payload_bytes\":")
                .append(packet.payloadLength())
                .append(",\"ce\":")
                .append(packet.isCongestionMarked());
        line.append(",\"connection\":")
                .append(place == null ? "null" : String.valueOf(place.connection()))
                .append('}');
        write(line);
        separator = ",\n";
    }

    public void finish(Analysis analysis) {
        write((separator.length() > 2 ? separator : "\n") + "  ],"
                + Json.of(analysis).substring(1) + "\n");
    }

    private void write(CharSequence text) {
        try {
            out.append(text);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the JSON: " + e.getMessage(), e);
        }
    }
}
