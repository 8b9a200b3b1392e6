package org.jroce.cc;

import org.jroce.core.units.Time;

/** How fast a QP has lately been sending. It follows a rise at once and a fall slowly, so one stall does not count. */
final class RateMeter {
    private static final long SAMPLE_NS = 2 * Time.MILLISECOND_NS;
    private static final double KEPT_PER_SAMPLE = 0.875;

    /** Over less time than this, a sample shows only how packets are batched. */
    private static final long LEAST_SAMPLE_NS = SAMPLE_NS / 8;

    private long sampleStartNs;
    private long lastSentNs = -SAMPLE_NS;
    private long sampleBytes;
    private double rateBps;

    void onSent(int bytes, long nowNs) {
        // A pause says nothing of how fast the QP sends when it does.
        boolean paused = nowNs - lastSentNs >= SAMPLE_NS;
        if (paused || nowNs - sampleStartNs >= SAMPLE_NS) {
            rateBps = paused ? rateBps : Math.max(sampleRateBps(nowNs), rateBps * KEPT_PER_SAMPLE);
            sampleStartNs = nowNs;
            sampleBytes = 0;
        }
        lastSentNs = nowNs;
        sampleBytes += bytes;
    }

    /** Returns infinity until there is a measurement. */
    double rateBps() {
        long sampledNs = lastSentNs - sampleStartNs;
        if (rateBps > 0) {
            return sampledNs < LEAST_SAMPLE_NS ? rateBps : Math.max(rateBps, sampleRateBps(lastSentNs));
        }
        return sampledNs > 0 ? sampleRateBps(lastSentNs) : Double.POSITIVE_INFINITY;
    }

    private double sampleRateBps(long nowNs) {
        return 8.0 * sampleBytes * Time.SECOND_NS / (nowNs - sampleStartNs);
    }
}
