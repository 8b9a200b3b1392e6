package org.jroce.perf.measure;

import java.util.concurrent.TimeUnit;
import org.jroce.perf.plan.RunLength;

/** The time of {@code -D}, and the part of it between the margins. */
public final class Period {
    private final long durationNs;
    private final long marginNs;
    private boolean started;
    private long startNs;

    public Period(RunLength runLength) {
        this.durationNs = TimeUnit.SECONDS.toNanos(runLength.seconds());
        this.marginNs = TimeUnit.SECONDS.toNanos(runLength.marginSeconds());
    }

    void start(long nowNs) {
        started = true;
        startNs = nowNs;
    }

    public boolean hasStarted() {
        return started;
    }

    boolean isPastFirstMargin(long nowNs) {
        return started && nowNs - startNs >= marginNs;
    }

    boolean isMeasuring(long nowNs) {
        return isPastFirstMargin(nowNs) && untilLastMarginNs(nowNs) > 0;
    }

    public long untilLastMarginNs(long nowNs) {
        return durationNs - marginNs - (started ? nowNs - startNs : 0);
    }

    public boolean isOver(long nowNs) {
        return started && nowNs - startNs >= durationNs;
    }
}
