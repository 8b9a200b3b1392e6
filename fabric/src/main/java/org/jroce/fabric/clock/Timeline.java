package org.jroce.fabric.clock;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.units.Time;

/**
 * The clocks of a network, one for each host and switch. Nothing can reach a node faster than the delay of its shortest
 * cable, so a node may run ahead of the others by that delay. The node then handles many frames while its state is in
 * the processor's cache. This can change only the order of events that have the same time.
 */
public final class Timeline {
    /** No clock is ever further ahead of another. */
    public static final long MAX_LEAD_NS = 2 * Time.MICROSECOND_NS;

    private final EventQueue common = new EventQueue();
    private final EventQueue turns = new EventQueue();
    private final List<EventQueue> clocks = new ArrayList<>();

    /** The next time at which all the clocks will be equal. */
    private long nextSyncPs;

    private long endPs = Time.NEVER;

    /** The clock for events that concern several nodes. All clocks equal it during its events, and between runs. */
    public EventQueue common() {
        return common;
    }

    public EventQueue addClock(long shortestDelayNs) {
        Turn turn = new Turn(EventQueue.toPs(Math.min(shortestDelayNs, MAX_LEAD_NS)));
        clocks.add(turn.clock);
        return turn.clock;
    }

    /** Returns true if all clocks have reached the time or the run has ended, and false if the turns ran out first. */
    public boolean runUntil(long untilPs, int maxTurns) {
        int taken = 0;
        do {
            nextSyncPs = Math.min(Math.min(untilPs, endPs), common.nextPs());
            for (; turns.nextPs() <= nextSyncPs; taken++) {
                if (taken == maxTurns) {
                    return false;
                }
                turns.fireNext();
            }
            turns.runUntil(nextSyncPs);
            clocks.forEach(EventQueue::catchUp);
            common.runUntil(nextSyncPs);
        } while (nextSyncPs < Math.min(untilPs, endPs));
        return true;
    }

    /** Ends the run at the next time when all the clocks can be equal. */
    public void end() {
        endPs = Math.min(endPs, Math.min(nextSyncPs, turns.nowPs() + EventQueue.toPs(MAX_LEAD_NS)));
        nextSyncPs = endPs;
    }

    public boolean hasEnded() {
        return common.nowPs() >= endPs;
    }

    private final class Turn extends Event {
        private final EventQueue clock = new EventQueue(turns, this);
        private final long leadPs;

        Turn(long leadPs) {
            this.leadPs = leadPs;
        }

        @Override
        protected void fire() {
            long untilPs = Math.min(turns.nowPs() + leadPs, nextSyncPs);
            while (clock.nextPs() <= untilPs) {
                clock.fireNext();
            }
            turns.schedule(this, clock.nextPs());
        }
    }
}
