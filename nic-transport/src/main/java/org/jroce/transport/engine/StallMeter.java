package org.jroce.transport.engine;

import org.jroce.core.units.Time;

/** The longest time between two passes of the engine, less the sleep that it chose. */
public final class StallMeter {
    private long lastPassNs = Time.NEVER;
    private long longestNs;

    void onPass(long nowNs) {
        longestNs = Math.max(longestNs, nowNs - lastPassNs);
        lastPassNs = nowNs;
    }

    void onSlept(long sleptNs) {
        if (lastPassNs != Time.NEVER) {
            lastPassNs += sleptNs;
        }
    }

    /** Returns it, and begins afresh from now. */
    public long takeLongestNs(long nowNs) {
        onPass(nowNs);
        long longest = longestNs;
        longestNs = 0;
        return longest;
    }
}
