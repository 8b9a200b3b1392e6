package org.jroce.perf.run;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.measure.Progress;
import org.jroce.perf.plan.Output;
import org.jroce.report.WallClock;

/** Reports each second of a run: as a line on standard error, and as a row of the timeline. */
final class LiveLine implements AutoCloseable {
    private static final long INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    private final RunContext run;
    private final boolean isWanted;
    private long startNs;
    private long dueNs = Long.MAX_VALUE;
    private Progress last;

    /** Create this before the QPs are connected, since the peer may send as soon as they are. */
    LiveLine(RunContext run) {
        Output output = run.plan().output();
        this.run = run;
        this.isWanted = output.shows(Output.Extra.LIVE_LINE) || output.timeline() != null;
        this.last = read();
        if (isWanted) {
            WallClock.textOf(Instant.now()); // The first use loads classes, which would stall the engine.
        }
    }

    void start() {
        startNs = System.nanoTime();
        dueNs = isWanted ? startNs + INTERVAL_NS : Long.MAX_VALUE;
        last = last.at(startNs);
    }

    void print(long nowNs) {
        if (nowNs < dueNs) {
            return;
        }
        dueNs = nowNs + INTERVAL_NS - (nowNs - startNs) % INTERVAL_NS;
        Instant time = Instant.now();
        Progress interval = endInterval(time);
        // Made without a format string, whose first use would stall the engine for milliseconds.
        run.results()
                .onProgress(WallClock.textOf(time) + "  " + (nowNs - startNs) / INTERVAL_NS + " s  "
                        + thousandths(interval.gbps()) + " Gb/s  "
                        + Math.round(1e9 * interval.messages() / interval.timeNs()) + " msg/s  resends "
                        + interval.resends() + "  CNPs in " + interval.cnpsIn() + ", out " + interval.cnpsOut());
    }

    private Progress endInterval(Instant time) {
        Progress now = read();
        Progress interval = now.since(last);
        last = now;
        run.results().onInterval(time, interval);
        return interval;
    }

    private Progress read() {
        return run.progress(run.engines().deviceCounters());
    }

    private static String thousandths(double value) {
        return BigDecimal.valueOf(Math.round(1000 * value), 3).toPlainString();
    }

    /** The timeline also gets the last part of a second, so that its rows add up to the whole run. */
    @Override
    public void close() {
        if (dueNs != Long.MAX_VALUE) {
            dueNs = Long.MAX_VALUE;
            endInterval(Instant.now());
        }
    }
}
