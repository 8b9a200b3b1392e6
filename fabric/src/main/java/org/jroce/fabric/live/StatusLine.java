package org.jroce.fabric.live;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jroce.core.units.Units;
import org.jroce.fabric.result.SwitchResult;
import org.jroce.fabric.switching.EgressQueue;

/** Makes the line that a live switch prints for each second in which it was busy. */
public final class StatusLine {
    /** A queue that carried less than this had only ACKs, neighbour discovery and the like. */
    private static final double QUIET_BYTES = 50_000;

    private final LiveSwitch live;
    private final Map<EgressQueue, Long> sentBytes = new HashMap<>();
    private SwitchResult last;

    public StatusLine(LiveSwitch live) {
        this.live = live;
        this.last = live.result();
    }

    /** Describes the time since the last call. */
    public Optional<String> line() {
        SwitchResult before = last;
        last = live.result();
        double seconds = last.seconds() - before.seconds();
        List<String> busy = new ArrayList<>();
        live.queues().forEach(queue -> {
            long total = queue.meter().sentBytes();
            long bytes = total - Objects.requireNonNullElse(sentBytes.put(queue, total), 0L);
            if (bytes + queue.bytes() > QUIET_BYTES) {
                busy.add(queue.port().name() + " q" + queue.priority() + " " + Units.formatRate(8 * bytes / seconds)
                        + ", " + Units.formatBytes(queue.bytes()) + " waiting");
            }
        });
        return busy.isEmpty() && last.drops() == before.drops()
                ? Optional.empty()
                : Optional.of(String.format(
                        Locale.ROOT,
                        "%4.0f s  marks %d  pauses %d  drops %d  %s",
                        last.seconds(),
                        last.marks() - before.marks(),
                        last.pauseFrames() - before.pauseFrames(),
                        last.drops() - before.drops(),
                        String.join("; ", busy)));
    }
}
