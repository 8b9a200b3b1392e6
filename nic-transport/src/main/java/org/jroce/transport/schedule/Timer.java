package org.jroce.transport.schedule;

import org.jroce.core.units.Time;

/** One deadline, and what to do when it passes. */
public final class Timer {
    static final int NOT_ARMED = -1;

    private final Timers timers;
    final Runnable action;
    long deadlineNs;
    int heapIndex = NOT_ARMED;

    public Timer(Timers timers, Runnable action) {
        this.timers = timers;
        this.action = action;
    }

    public boolean isArmed() {
        return heapIndex != NOT_ARMED;
    }

    /** Replaces the deadline, if there was one. */
    public void arm(long deadlineNs) {
        cancel();
        this.deadlineNs = deadlineNs;
        timers.add(this);
    }

    public void cancel() {
        if (isArmed()) {
            timers.remove(this);
        }
    }

    /** {@link Time#NEVER} while it is not armed. */
    public long deadlineNs() {
        return isArmed() ? deadlineNs : Time.NEVER;
    }
}
