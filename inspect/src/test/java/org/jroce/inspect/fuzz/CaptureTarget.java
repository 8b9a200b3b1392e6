package org.jroce.inspect.fuzz;

import java.io.StringWriter;
import org.jroce.inspect.Captures;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.FrameView;
import org.jroce.inspect.drawing.CaptureDrawings;
import org.jroce.inspect.report.InspectJson;
import org.jroce.inspect.report.InspectReport;
import org.jroce.inspect.report.InspectSummary;

/**
 * The fuzz target for {@code inspect}: {@code tools/fuzz capture}. An input is a file. Only a refusal may be thrown.
 */
public final class CaptureTarget {
    private CaptureTarget() {}

    public static void fuzzerTestOneInput(byte[] file) throws InterruptedException {
        StringWriter text = new StringWriter();
        InspectJson json = new InspectJson(text);
        CaptureDrawings drawings = new CaptureDrawings();
        Analysis analysis;
        try {
            analysis = Captures.analyse(
                    file,
                    (record, timeNs, packet, icrc, place) -> {
                        json.onPacket(record, timeNs, packet, icrc, place);
                        FrameView.of(record.number(), packet, icrc);
                        InspectSummary.lineOf(record, timeNs, packet, icrc);
                    },
                    drawings);
        } catch (IllegalArgumentException e) {
            if (String.valueOf(e.getMessage()).startsWith("it ")) {
                return;
            }
            throw e;
        }
        json.finish(analysis);
        InspectSummary.of(analysis);
        if (file.length % 8 == 0) { // It takes longer than all the rest.
            InspectReport.of("it", analysis, drawings);
        }
    }
}
