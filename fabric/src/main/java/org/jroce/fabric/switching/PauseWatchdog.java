package org.jroce.fabric.switching;

import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;

/**
 * Shuts a lossless queue that has been paused for too long, be it by a storm or a deadlock. A shut queue drops its
 * frames, which frees all that waited behind them.
 */
final class PauseWatchdog extends Event {
    private static final int CHECKS_PER_TIMEOUT = 10;

    private final SwitchPort port;
    private final EventQueue events;
    private final PortSettings.WatchdogTimes settings;

    PauseWatchdog(SwitchPort port, EventQueue events, PortSettings.WatchdogTimes settings) {
        this.port = port;
        this.events = events;
        this.settings = settings;
    }

    @Override
    protected void fire() {
        long nowNs = events.nowNs();
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            EgressQueue queue = port.queue(priority);
            if (queue.shutByWatchdog) {
                if (nowNs - port.lastPauseHeardNs(priority) >= settings.restorationNs()) {
                    queue.shutByWatchdog = false;
                    queue.meter.lastRestoredNs = nowNs;
                }
            } else if (queue.stuckPs(events.nowPs()) >= EventQueue.toPs(settings.detectionNs())) {
                queue.shutByWatchdog = true;
                queue.meter.storms++;
                queue.meter.firstStormNs = Math.min(queue.meter.firstStormNs, nowNs);
                port.dropAll(queue, DropReason.WATCHDOG);
            }
        }
        long shorterPs = EventQueue.toPs(Math.min(settings.detectionNs(), settings.restorationNs()));
        events.schedule(this, events.nowPs() + shorterPs / CHECKS_PER_TIMEOUT);
    }
}
