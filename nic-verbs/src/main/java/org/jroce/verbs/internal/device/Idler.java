package org.jroce.verbs.internal.device;

import org.jroce.core.units.Time;

/** What to do between passes that found no work: spin at first, since more is likely to come, and then sleep. */
final class Idler {
    private static final long SPIN_WITHOUT_YIELDING_NS = 20 * Time.MICROSECOND_NS;

    /** On a busy machine a yield costs a whole time slice, which a paced sender could not make up for. */
    private static final long NEAR_DEADLINE_NS = 200 * Time.MICROSECOND_NS;

    private final long busyPollNs;
    private long idleSinceNs = Time.NEVER;

    Idler(long busyPollNs) {
        this.busyPollNs = busyPollNs;
    }

    void onWork() {
        idleSinceNs = Time.NEVER;
    }

    /** Spins once and returns false, or returns true when it is time to sleep instead. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding is only a courtesy: nothing depends on it.
    boolean spinOrSleep(long nowNs, long deadlineNs) {
        idleSinceNs = Math.min(idleSinceNs, nowNs);
        if (nowNs - idleSinceNs >= busyPollNs) {
            return true;
        }
        if (nowNs - idleSinceNs < SPIN_WITHOUT_YIELDING_NS || deadlineNs - nowNs < NEAR_DEADLINE_NS) {
            Thread.onSpinWait();
        } else {
            Thread.yield(); // What we wait for may need this very core.
        }
        return false;
    }
}
