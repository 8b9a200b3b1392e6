package org.jroce.lab.fuzz;

import java.io.StringWriter;
import org.jroce.lab.Captures;
import org.jroce.lab.inspect.Analysis;
import org.jroce.lab.inspect.FrameView;
import org.jroce.lab.inspect.Sketch;
import org.jroce.lab.output.InspectJson;
import org.jroce.lab.output.Summary;
import org.jroce.lab.report.InspectReport;

/**
 * The fuzz target for {@code inspect}: {@code tools/fuzz capture}. An input is a file. Only a refusal may be thrown.
 */
public final class CaptureTarget {
    private CaptureTarget() {}

    public static void fuzzerTestOneInput(byte[] file) throws InterruptedException {
        StringWriter text = new StringWriter();
        InspectJson json = new InspectJson(text);
        Sketch sketch = new Sketch();
        Analysis analysis;
        try {
            analysis = Captures.analyse(file, (record, timeNs, packet, icrc, place) -> {
                json.onPacket(record, timeNs, packet, icrc, place);
                sketch.onPacket(record, timeNs, packet, icrc, place);
                FrameView.of(record.number(), packet, icrc);
                packet.toString();
            });
        } catch (IllegalArgumentException e) {
            if (String.valueOf(e.getMessage()).startsWith("it ")) {
                return;
            }
            throw e;
        }
        json.finish(analysis);
        Summary.of(analysis);
        if (file.length % 8 == 0) { // It takes longer than all the rest.
            InspectReport.of("it", analysis, sketch);
        }
    }
}
