package org.jroce.perf.run;

import static org.jroce.perf.CounterSums.sum;

import java.math.BigDecimal;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.CounterSums;
import org.jroce.perf.plan.Output;
import org.jroce.perf.traffic.MessageSender;

/** Prints a line each second of a long run, to standard error. */
final class LiveLine {
    private static final long INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    private final RunContext run;
    private final long startNs = System.nanoTime();
    private long dueNs;
    private LiveReading last;

    private record LiveReading(long timeNs, long messages, long bytes, long resends, long cnpsIn, long cnpsOut) {}

    LiveLine(RunContext run) {
        this.run = run;
        this.last = read(startNs);
        this.dueNs = run.plan().output().shows(Output.Extra.LIVE_LINE) ? startNs + INTERVAL_NS : Long.MAX_VALUE;
    }

    void print(long nowNs) {
        if (nowNs < dueNs) {
            return;
        }
        dueNs = nowNs + INTERVAL_NS - (nowNs - startNs) % INTERVAL_NS;
        LiveReading now = read(nowNs);
        double elapsedNs = (double) (now.timeNs - last.timeNs);
        // Made without a format string, whose first use would stall the engine for milliseconds.
        String line = (nowNs - startNs) / INTERVAL_NS + " s  "
                + thousandths(8 * Math.max(0, now.bytes - last.bytes) / elapsedNs) + " Gb/s  "
                + Math.round(1e9 * (now.messages - last.messages) / elapsedNs) + " msg/s  resends "
                + (now.resends - last.resends) + "  CNPs in " + (now.cnpsIn - last.cnpsIn) + ", out "
                + (now.cnpsOut - last.cnpsOut);
        run.results().onProgress(line);
        last = now;
    }

    /** Both directions count. */
    private LiveReading read(long nowNs) {
        Map<String, Long> counters = run.engines().deviceCounters();
        return new LiveReading(
                nowNs,
                run.engines().sumOverSenders(MessageSender::completed) + Audit.messagesServed(counters, run.test()),
                CounterSums.bytesBothWays(counters, run.test().transport()),
                sum(counters, "retransmitted_packets"),
                sum(counters, "rp_cnp_handled", "rp_cnp_ignored"),
                sum(counters, "np_cnp_sent"));
    }

    private static String thousandths(double value) {
        return BigDecimal.valueOf(Math.round(1000 * value), 3).toPlainString();
    }
}
