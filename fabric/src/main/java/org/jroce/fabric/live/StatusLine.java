package org.jroce.fabric.live;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jroce.core.units.Units;
import org.jroce.fabric.result.SwitchResult;
import org.jroce.report.TimelineFile;
import org.jroce.report.WallClock;
import org.jspecify.annotations.Nullable;

/** Reports each second of a live switch: as a line if it was busy, and as a row of the timeline for each queue. */
public final class StatusLine {
    public static final List<String> TIMELINE_COLUMNS = List.of(
            "port", "priority", "seconds", "gbps", "sent_bytes", "queue_bytes", "marks", "pause_frames", "drops");

    /** A queue that carried less than this had only ACKs, neighbour discovery and the like. */
    private static final double QUIET_BYTES = 50_000;

    private final LiveSwitch live;
    private final @Nullable TimelineFile timeline;
    private final Map<String, QueueTotals> lastOfQueues = new HashMap<>();
    private SwitchResult last;

    public StatusLine(LiveSwitch live, @Nullable TimelineFile timeline) {
        this.live = live;
        this.timeline = timeline;
        this.last = live.result();
        WallClock.textOf(Instant.now()); // The first use loads classes, which would stall the switch.
    }

    /** Describes the time since the last call. */
    public Optional<String> line() {
        Instant time = Instant.now();
        SwitchResult before = last;
        last = live.result();
        double seconds = last.seconds() - before.seconds();
        List<String> busy = new ArrayList<>();
        for (QueueTotals totals : live.queueTotals()) {
            String name = totals.port() + " q" + totals.priority();
            QueueTotals earlier = lastOfQueues.put(name, totals);
            QueueTotals queue = earlier == null ? totals : totals.since(earlier);
            double rateBps = 8 * queue.sentBytes() / seconds;
            if (queue.sentBytes() + queue.waitingBytes() > QUIET_BYTES) {
                busy.add(name + " " + Units.formatRate(rateBps) + ", " + Units.formatBytes(queue.waitingBytes())
                        + " waiting");
            }
            if (timeline != null) {
                timeline.add(
                        time,
                        queue.port(),
                        queue.priority(),
                        Math.round(1e6 * seconds) / 1e6,
                        Math.round(rateBps) / 1e9,
                        queue.sentBytes(),
                        queue.waitingBytes(),
                        queue.marks(),
                        queue.pauseFramesSent(),
                        queue.dropped());
            }
        }
        return busy.isEmpty() && last.drops() == before.drops()
                ? Optional.empty()
                : Optional.of(String.format(
                        Locale.ROOT,
                        "%s %4.0f s  marks %d  pauses %d  drops %d  %s",
                        WallClock.textOf(time),
                        last.seconds(),
                        last.marks() - before.marks(),
                        last.pauseFrames() - before.pauseFrames(),
                        last.drops() - before.drops(),
                        String.join("; ", busy)));
    }
}
