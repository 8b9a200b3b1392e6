package org.jroce.verbs.internal.device;

import org.jroce.core.units.Time;

/** What to do between passes that found no work: spin at first, since more is likely to come, and then sleep. */
final class Idler {
    private static final long SPIN_WITHOUT_YIELDING_NS = 5 * Time.MICROSECOND_NS;

    /** A sleep would end too late for a deadline this near. */
    private static final long NEAR_DEADLINE_NS = 200 * Time.MICROSECOND_NS;

    /** A yield that takes this long has let another thread run. While that happens, spinning would only delay it. */
    private static final long USED_YIELD_NS = Time.MICROSECOND_NS;

    /** A yield that takes this long has given the core to another thread, for as long as that one liked. */
    private static final long COSTLY_YIELD_NS = 500 * Time.MICROSECOND_NS;

    /** For this long afterwards we sleep instead, since a sleeper gets the core back as soon as a frame wakes it. */
    private static final long CROWDED_NS = 100 * Time.MILLISECOND_NS;

    private final long busyPollNs;
    private long idleSinceNs = Time.NEVER;
    private long crowdedUntilNs;
    private boolean sharesCore;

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
        if ((nowNs - idleSinceNs < SPIN_WITHOUT_YIELDING_NS && !sharesCore) || deadlineNs - nowNs < NEAR_DEADLINE_NS) {
            Thread.onSpinWait();
        } else if (nowNs < crowdedUntilNs) {
            return true;
        } else {
            long startNs = System.nanoTime();
            Thread.yield(); // What we wait for may need this very core.
            long yieldedNs = System.nanoTime() - startNs;
            crowdedUntilNs = yieldedNs > COSTLY_YIELD_NS ? nowNs + CROWDED_NS : 0;
            sharesCore = yieldedNs > USED_YIELD_NS && yieldedNs <= COSTLY_YIELD_NS;
        }
        return false;
    }
}
