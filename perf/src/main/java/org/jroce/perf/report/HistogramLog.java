package org.jroce.perf.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;
import org.jroce.perf.measure.Latency;

/** HdrHistogram's interval log: one interval for each message size, tagged with it, with values in nanoseconds. */
final class HistogramLog {
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final HistogramLogWriter writer = new HistogramLogWriter(text);
    private boolean started;

    void add(Latency result) {
        Histogram histogram = result.histogram();
        if (!started) {
            started = true;
            writer.outputLogFormatVersion();
            writer.outputStartTime(histogram.getStartTimeStamp());
            writer.outputBaseTime(histogram.getStartTimeStamp());
            writer.setBaseTime(histogram.getStartTimeStamp());
            writer.outputLegend();
        }
        histogram.setTag(result.messageBytes() + "B");
        writer.outputIntervalHistogram(histogram);
    }

    /** Empty if nothing was measured. */
    String finish() {
        writer.close();
        return text.toString(UTF_8);
    }
}
