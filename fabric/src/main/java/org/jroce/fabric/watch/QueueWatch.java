package org.jroce.fabric.watch;

import java.util.List;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.switching.EgressQueue;
import org.jroce.fabric.switching.QueueMeter;

/** One egress queue, from when it is first used. */
public final class QueueWatch {
    final Series peaksKb;

    private final EgressQueue queue;
    private final RunningTotal byteTimePs;
    private final RunningTotal sentBytes;
    private final RunningTotal pausedNs;
    private long stepPeakBytes;
    private long maxBytes;
    private long peakBytes;

    public QueueWatch(EgressQueue queue, EventQueue events) {
        this.queue = queue;
        this.peaksKb = new Series(queue.toString(), Math::max);
        this.byteTimePs = new RunningTotal(() -> queue.meter().byteTimePs(events.nowPs()));
        this.sentBytes = new RunningTotal(() -> (double) queue.meter().sentBytes());
        this.pausedNs = new RunningTotal(() -> (double) queue.port().pausedNs(queue.priority()));
    }

    void onStep(int step) {
        collectPeak();
        peaksKb.set(step, stepPeakBytes / 1e3);
        stepPeakBytes = 0;
    }

    void startMeasuring() {
        collectPeak();
        maxBytes = 0;
        List.of(byteTimePs, sentBytes, pausedNs).forEach(RunningTotal::startMeasuring);
    }

    private void collectPeak() {
        long bytes = queue.meter().takePeakBytes();
        stepPeakBytes = Math.max(stepPeakBytes, bytes);
        maxBytes = Math.max(maxBytes, bytes);
        peakBytes = Math.max(peakBytes, bytes);
    }

    public EgressQueue queue() {
        return queue;
    }

    public QueueResult result(double measuredNs) {
        collectPeak();
        QueueMeter meter = queue.meter();
        return new QueueResult(
                queue.toString(),
                queue.port().owner().name(),
                queue.port().name(),
                queue.priority(),
                byteTimePs.measured() / EventQueue.PS_PER_NS / measuredNs,
                maxBytes,
                peakBytes,
                8 * sentBytes.measured() / measuredNs,
                pausedNs.measured() / measuredNs,
                meter.marks(),
                meter.pauseFramesSent(),
                meter.storms(),
                meter.drops().total(),
                meter.drops().byLabel(),
                meter.trims());
    }
}
