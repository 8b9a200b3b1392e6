package org.jroce.cc;

import org.jroce.core.units.Time;

/** How fast a QP has lately been sending. It follows a rise at once and a fall slowly, so one stall does not count. */
final class RateMeter {
    private static final long SAMPLE_NS = 2 * Time.MILLISECOND_NS;
    private static final double KEPT_PER_SAMPLE = 0.875;

    private long sampleStartNs = Time.NEVER;
    private long sampleBytes;
    private double rateBps;

    void onSent(int bytes, long nowNs) {
        if (sampleStartNs == Time.NEVER) {
            sampleStartNs = nowNs;
        } else if (nowNs - sampleStartNs >= SAMPLE_NS) {
            rateBps = Math.max(sampleRateBps(nowNs), rateBps * KEPT_PER_SAMPLE);
            sampleStartNs = nowNs;
            sampleBytes = 0;
        }
        sampleBytes += bytes;
    }

    /** Infinite until there is something to go by. */
    double rateBps(long nowNs) {
        if (rateBps > 0) {
            return rateBps;
        }
        return sampleStartNs < nowNs ? sampleRateBps(nowNs) : Double.POSITIVE_INFINITY;
    }

    private double sampleRateBps(long nowNs) {
        return 8.0 * sampleBytes * Time.SECOND_NS / (nowNs - sampleStartNs);
    }
}
