package org.jroce.cc;

import org.jroce.core.units.Time;

/**
 * Decides when one QP's receiver sends a CNP. The first CE mark draws a CNP at once. After that each interval yields at
 * most one, at its end, and only if a mark arrived in it.
 */
public final class NotificationPoint {
    private final long intervalNs;
    private long earliestCnpNs;
    private boolean markIsUnanswered;

    public NotificationPoint(CnpSettings settings) {
        this.intervalNs = settings.intervalNs();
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
