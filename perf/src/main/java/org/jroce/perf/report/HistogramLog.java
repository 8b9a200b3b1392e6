package org.jroce.perf.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;
import org.HdrHistogram.SingleWriterRecorder;
import org.jroce.perf.measure.LatencyMeter;
import org.jroce.report.RunFailure;

/**
 * HdrHistogram's interval log, with values in nanoseconds. A counted run has one interval for each message size, and a
 * timed run has one for each second. Each is tagged with its size, and is written as soon as it is over.
 */
public final class HistogramLog {
    private final GrowingFile file;
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final HistogramLogWriter writer = new HistogramLogWriter(new PrintStream(text, true, UTF_8));
    private boolean started;

    /** The samples of a timed run. A thread of its own writes them, since that takes longer than many messages do. */
    public final class EachSecond implements AutoCloseable {
        private final int messageBytes;
        private final SingleWriterRecorder recorder =
                new SingleWriterRecorder(LatencyMeter.LONGEST_NS, LatencyMeter.SIGNIFICANT_DIGITS);
        private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        private final Future<?> writing;
        private Histogram interval = recorder.getIntervalHistogram();

        private EachSecond(int messageBytes) {
            this.messageBytes = messageBytes;
            this.writing = thread.scheduleAtFixedRate(this::endInterval, 1, 1, TimeUnit.SECONDS);
        }

        public void record(long sampleNs) {
            recorder.recordValue(Math.min(sampleNs, LatencyMeter.LONGEST_NS));
        }

        private synchronized void endInterval() {
            interval = recorder.getIntervalHistogram(interval);
            if (interval.getTotalCount() > 0) {
                add(interval, messageBytes);
            }
        }

        @Override
        public void close() {
            boolean hasFailed = !writing.cancel(false);
            thread.shutdown();
            endInterval();
            if (hasFailed) {
                throw new RunFailure("--hlog: an interval could not be written, so the log has a gap");
            }
        }
    }

    HistogramLog(GrowingFile file) {
        this.file = file;
    }

    EachSecond eachSecond(int messageBytes) {
        return new EachSecond(messageBytes);
    }

    void add(Histogram histogram, int messageBytes) {
        if (!started) {
            started = true;
            writer.outputLogFormatVersion();
            writer.outputStartTime(histogram.getStartTimeStamp());
            writer.outputBaseTime(histogram.getStartTimeStamp());
            writer.setBaseTime(histogram.getStartTimeStamp());
            writer.outputLegend();
        }
        histogram.setTag(messageBytes + "B");
        writer.outputIntervalHistogram(histogram);
        file.write(text.toString(UTF_8), "");
        text.reset();
    }

    void close() {
        file.close();
    }
}
