package org.jroce.stat.metrics;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jroce.fabric.live.LiveSwitch;
import org.jroce.fabric.live.QueueTotals;

/** The queues of a live switch. */
public record SwitchMetrics(LiveSwitch live) implements Consumer<Samples> {
    /** A switch that has stopped forwarding never answers. */
    private static final long ANSWER_TIMEOUT_S = 3;

    @Override
    public void accept(Samples samples) {
        CompletableFuture.supplyAsync(live::queueTotals, live::execute)
                .completeOnTimeout(List.of(), ANSWER_TIMEOUT_S, TimeUnit.SECONDS)
                .join()
                .forEach(queue -> add(samples, queue));
    }

    private static void add(Samples samples, QueueTotals queue) {
        String priority = Integer.toString(queue.priority());
        String[] labels = {"port", queue.port(), "priority", priority};
        samples.gauge(
                "switch_queue_bytes", "bytes that wait in the egress queue", (double) queue.waitingBytes(), labels);
        samples.counter("switch_sent_bytes", "bytes sent, with Ethernet's framing", (double) queue.sentBytes(), labels);
        samples.counter("switch_marks", "packets marked CE", (double) queue.marks(), labels);
        samples.counter(
                "switch_pause_frames",
                "PFC frames that asked the peer to pause",
                (double) queue.pauseFramesSent(),
                labels);
        samples.counter(
                "switch_paused_seconds",
                "time for which the peer has paused the queue",
                queue.pausedNs() / 1e9,
                labels);
        samples.counter(
                "switch_pause_storms", "times that the PFC watchdog shut the queue", (double) queue.storms(), labels);
        queue.drops()
                .forEach((reason, frames) -> samples.counter(
                        "switch_drops",
                        "frames dropped",
                        (double) frames,
                        "port",
                        queue.port(),
                        "priority",
                        priority,
                        "reason",
                        reason.label()));
    }
}
