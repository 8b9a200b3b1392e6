package org.jroce.fabric.live;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.switching.EgressQueue;
import org.jroce.fabric.switching.QueueMeter;

/**
 * One priority of one port of a live switch: what waits there now, and what has happened since the start.
 *
 * @param pausedNs how long the peer has paused it
 * @param drops a count for each reason that a live switch can have
 */
public record QueueTotals(
        String port,
        int priority,
        long waitingBytes,
        long sentBytes,
        long marks,
        long pauseFramesSent,
        long pausedNs,
        long storms,
        Map<DropReason, Long> drops) {
    private static final Set<DropReason> REASONS = EnumSet.complementOf(EnumSet.of(
            DropReason.NO_ROUTE,
            DropReason.TTL_EXPIRED,
            DropReason.LINK_DOWN,
            DropReason.LINK_LOSS,
            DropReason.NIC_FULL));

    static QueueTotals of(EgressQueue queue) {
        QueueMeter meter = queue.meter();
        Map<DropReason, Long> drops = new EnumMap<>(DropReason.class);
        REASONS.forEach(reason -> drops.put(reason, meter.drops().of(reason)));
        return new QueueTotals(
                queue.port().name(),
                queue.priority(),
                queue.bytes(),
                meter.sentBytes(),
                meter.marks(),
                meter.pauseFramesSent(),
                queue.port().pausedNs(queue.priority()),
                meter.storms(),
                drops);
    }

    /** What has happened since an earlier moment. What waits is still that of this moment. */
    QueueTotals since(QueueTotals before) {
        Map<DropReason, Long> newDrops = new EnumMap<>(drops);
        before.drops.forEach((reason, frames) -> newDrops.merge(reason, -frames, Long::sum));
        return new QueueTotals(
                port,
                priority,
                waitingBytes,
                sentBytes - before.sentBytes,
                marks - before.marks,
                pauseFramesSent - before.pauseFramesSent,
                pausedNs - before.pausedNs,
                storms - before.storms,
                newDrops);
    }

    long dropped() {
        return drops.values().stream().mapToLong(Long::longValue).sum();
    }
}
