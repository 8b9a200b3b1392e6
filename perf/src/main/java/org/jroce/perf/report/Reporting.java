package org.jroce.perf.report;

import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jroce.perf.measure.Progress;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.Output;
import org.jroce.report.TimelineFile;
import org.jspecify.annotations.Nullable;

/**
 * Where all the tests of one command report, besides their own tables and files.
 *
 * @param nicSettings how the device was set up, for the record
 */
public record Reporting(
        Map<String, Object> nicSettings,
        Tally tally,
        @Nullable TimelineFile timeline) implements AutoCloseable {
    private static final List<String> TIMELINE_COLUMNS =
            List.of("test", "peer", "seconds", "gbps", "payload_bytes", "messages", "resends", "cnps_in", "cnps_out");

    public static Reporting open(Output output, Map<String, Object> nicSettings, Tally tally) {
        Path file = output.timeline();
        return new Reporting(nicSettings, tally, file == null ? null : new TimelineFile(file, TIMELINE_COLUMNS));
    }

    void addToTimeline(Instant time, int testNumber, InetAddress peer, Progress interval) {
        if (timeline != null) {
            timeline.add(
                    time,
                    testNumber,
                    peer.getHostAddress(),
                    Math.round(interval.timeNs() / 1e3) / 1e6,
                    Math.round(1e9 * interval.gbps()) / 1e9,
                    interval.payloadBytes(),
                    interval.messages(),
                    interval.resends(),
                    interval.cnpsIn(),
                    interval.cnpsOut());
        }
    }

    @Override
    public void close() {
        CloseHelper.close(timeline);
    }
}
