package org.jroce.cc;

import org.jroce.core.units.Time;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;

/** The pauses that the other end of a cable has asked for. Each ends by itself unless it is asked for again. */
public final class PauseTimers {
    private final int obeyedPriorities;
    private final double rateBps;
    private final long[] sinceNs = new long[TrafficClass.PRIORITIES];
    private final long[] untilNs = new long[TrafficClass.PRIORITIES];
    private final long[] earlierNs = new long[TrafficClass.PRIORITIES];
    private int paused;
    private long nextExpiryNs = Time.NEVER;

    /** @param obeyedPriorities a mask with a bit for each priority, like every set of priorities here */
    public PauseTimers(int obeyedPriorities, double rateBps) {
        this.obeyedPriorities = obeyedPriorities;
        this.rateBps = rateBps;
    }

    /** A new time replaces the old, and is not added to it. Returns the priorities for which it was heeded. */
    public int onFrame(PauseFrame frame, long nowNs) {
        int heeded = frame.priorities() & obeyedPriorities;
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            if ((heeded >> priority & 1) != 0) {
                earlierNs[priority] = totalNs(priority, nowNs);
                sinceNs[priority] = nowNs;
                untilNs[priority] = nowNs + PauseFrame.durationNs(frame.quanta(priority), rateBps);
            }
        }
        update(nowNs);
        return heeded;
    }

    public void endAll(long nowNs) {
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            untilNs[priority] = Math.min(untilNs[priority], nowNs);
        }
        update(nowNs);
    }

    public int pausedPriorities(long nowNs) {
        if (nowNs >= nextExpiryNs) {
            update(nowNs);
        }
        return paused;
    }

    /** When {@link #pausedPriorities} next changes, if no frame comes first. */
    public long nextExpiryNs() {
        return nextExpiryNs;
    }

    /** How long the priority has been paused, in all. */
    public long totalNs(int priority, long nowNs) {
        return earlierNs[priority] + Math.min(nowNs, untilNs[priority]) - sinceNs[priority];
    }

    /** When it was last asked to pause or resume. */
    public long lastHeardNs(int priority) {
        return sinceNs[priority];
    }

    private void update(long nowNs) {
        paused = 0;
        nextExpiryNs = Time.NEVER;
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            if (untilNs[priority] > nowNs) {
                paused |= 1 << priority;
                nextExpiryNs = Math.min(nextExpiryNs, untilNs[priority]);
            }
        }
    }
}
