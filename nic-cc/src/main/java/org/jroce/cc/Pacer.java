package org.jroce.cc;

import org.jroce.core.units.Time;

/**
 * Spaces packets to hold a rate. Each packet adds its bits to a debt, time pays the debt off at the current rate, and
 * the next packet may leave when nothing is owed. Fractions of a bit carry over, so the long-run rate is exact.
 */
public final class Pacer {
    public static final double MIN_RATE_BPS = 1000;

    private final long slackNs;
    private double bitsPerNs = Double.POSITIVE_INFINITY;
    private double debtBits;
    private long settledNs;

    /** @param slackNs how late the sender may be and still make up for it, which also bounds the burst after a pause */
    public Pacer(long slackNs) {
        // Deadlines are rounded up to whole nanoseconds, so every sender is up to one late.
        this.slackNs = Math.max(1, slackNs);
    }

    /** Applies from now on; an infinite rate lifts the limit. */
    public void setRate(double rateBps, long nowNs) {
        settle(nowNs);
        bitsPerNs = rateBps / Time.SECOND_NS;
        debtBits = isLimiting() ? Math.max(debtBits, -slackNs * bitsPerNs) : 0;
    }

    public void onSent(int bytes, long nowNs) {
        if (isLimiting()) {
            settle(nowNs);
            debtBits += 8.0 * bytes;
        }
    }

    /** When the next packet may leave; a time that has passed means now. */
    public long releaseNs() {
        return debtBits <= 0 ? 0 : settledNs + (long) Math.ceil(debtBits / bitsPerNs);
    }

    private void settle(long nowNs) {
        if (isLimiting()) {
            debtBits = Math.max(debtBits - (nowNs - settledNs) * bitsPerNs, -slackNs * bitsPerNs);
        }
        settledNs = nowNs;
    }

    private boolean isLimiting() {
        return bitsPerNs != Double.POSITIVE_INFINITY;
    }
}
