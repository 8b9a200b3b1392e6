package org.jroce.inspect.report;

import java.util.Locale;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.inspect.capture.IcrcState;
import org.jroce.report.ExtensionText;
import org.jroce.report.TerminalText;

/** The analysis of a capture, for a terminal. */
public final class InspectSummary {
    private static final int MAX_ROWS = 40;

    private InspectSummary() {}

    public static String of(Analysis analysis) {
        TerminalText text = new TerminalText().add(InspectTables.totals(analysis));
        InspectTables.all(analysis, MAX_ROWS).forEach(text::add);
        text.add("");
        InspectTables.findings(analysis, MAX_ROWS).forEach(text::addPoint);
        return text.toString();
    }

    public static String lineOf(CaptureRecord record, long timeNs, Packet packet, IcrcState icrc) {
        return String.format(
                Locale.ROOT,
                "%7d %11.6f %s > %s  %s%s%s",
                record.number(),
                timeNs / 1e9,
                packet.source(),
                packet.destination(),
                packet,
                ExtensionText.after(packet),
                icrc == IcrcState.BAD ? ", bad ICRC" : "");
    }
}
