package org.jroce.inspect.analysis;

import java.util.LongSummaryStatistics;

/** How many CNPs there were, and how far apart. */
final class CnpTally {
    private final LongSummaryStatistics gapsNs = new LongSummaryStatistics();
    private long count;
    private long firstNs;
    private long lastNs;

    void add(long timeNs) {
        if (count++ == 0) {
            firstNs = timeNs;
        } else {
            gapsNs.accept(timeNs - lastNs);
        }
        lastNs = timeNs;
    }

    void addAll(CnpTally other) {
        if (count == 0) {
            firstNs = other.firstNs;
            lastNs = other.lastNs;
        } else if (other.firstNs >= lastNs) {
            gapsNs.accept(other.firstNs - lastNs);
        }
        count += other.count;
        gapsNs.combine(other.gapsNs);
        lastNs = Math.max(lastNs, other.lastNs);
    }

    long count() {
        return count;
    }

    LongSummaryStatistics gapsNs() {
        return gapsNs;
    }
}
