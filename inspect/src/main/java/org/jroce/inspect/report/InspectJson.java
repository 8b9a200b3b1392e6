package org.jroce.inspect.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.analysis.Analyser;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.inspect.capture.IcrcState;
import org.jroce.report.Json;
import org.jspecify.annotations.Nullable;

/** Writes each packet as it is read, and the analysis after them, as one object. */
public final class InspectJson implements Analyser.PacketObserver {
    private final Writer out;
    private final StringBuilder line = new StringBuilder();
    private String separator = "{\n  \"frames\" : [\n";

    public InspectJson(Writer out) {
        this.out = out;
    }

    /** Every value is a number or a fixed word, so nothing needs escaping. */
    @Override
    public void onPacket(
            CaptureRecord record, long timeNs, Packet packet, IcrcState icrc, Analyser.@Nullable Placement place) {
        line.setLength(0);
        line.append(separator).append("    {\"frame\":").append(record.number());
        key("time_ns").append(timeNs);
        key("opcode").append(packet.bth().opcode());
        key("qp").append(packet.bth().destinationQp());
        key("psn").append(packet.psn());
        key("icrc").append('"').append(icrc.label()).append('"');
        key("payload_bytes").append(packet.payloadLength());
        key("ce").append(packet.isCongestionMarked());
        key("connection").append(place == null ? "null" : String.valueOf(place.connection()));
        ExtensionJson.append(line, record, packet, place);
        write(line.append('}'));
        separator = ",\n";
    }

    private StringBuilder key(String name) {
        return line.append(",\"").append(name).append("\":");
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
