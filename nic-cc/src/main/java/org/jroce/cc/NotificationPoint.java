package org.jroce.cc;

import org.jroce.core.units.Time;

/**
 * The receiver's half of DCQCN, for one QP. The first CE mark draws a CNP at once. After that each interval yields at
 * most one, at its end, and only if a mark arrived in it.
 */
public final class NotificationPoint {
    private final long intervalNs;
    private long earliestCnpNs;
    private boolean markIsUnanswered;

    public NotificationPoint(DcqcnSettings settings) {
        this.intervalNs = settings.cnpIntervalNs;
    }

    public void onMark() {
        markIsUnanswered = true;
    }

    /** When the next CNP should leave; a time that has passed means now. */
    public long cnpDueNs() {
        return markIsUnanswered ? earliestCnpNs : Time.NEVER;
    }

    public void onCnpSent(long nowNs) {
        markIsUnanswered = false;
        earliestCnpNs = nowNs + intervalNs;
    }
}
