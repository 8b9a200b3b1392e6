package org.jroce.fabric.run;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jroce.fabric.result.FlowCompletion;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.result.SlowdownBucket;
import org.jroce.fabric.traffic.FlowTrace;
import org.jroce.report.Cells;
import org.jspecify.annotations.Nullable;

/** Works out slowdown by size, and over all flows. Flows that were due during the warm-up are left out. */
final class SlowdownFigures {
    private static final int BUCKETS = 20;

    private final FlowLog log;
    private final int[] measured;

    /** By size. Flows of one size stay in the order of the log, which does not depend on their slowdown. */
    private final int[] finished;

    SlowdownFigures(FlowLog log, long measuredFromNs) {
        this.log = log;
        this.measured = IntStream.range(0, log.size())
                .filter(flow -> log.startNs(flow) >= measuredFromNs)
                .toArray();
        // The size and the number are packed into one long, since sorting millions of objects takes much more memory.
        long numbers = log.size();
        this.finished = thatAre(FlowLog.Fate.FINISHED)
                .mapToLong(flow -> log.bytes(flow) * numbers + flow)
                .sorted()
                .mapToInt(packed -> (int) (packed % numbers))
                .toArray();
    }

    private IntStream thatAre(FlowLog.Fate... fates) {
        List<FlowLog.Fate> wanted = List.of(fates);
        return IntStream.of(measured).filter(flow -> wanted.contains(log.fate(flow)));
    }

    /** Empty if no flow finished. With fewer flows than buckets, a flow is in several buckets. */
    List<SlowdownBucket> buckets() {
        List<SlowdownBucket> buckets = new ArrayList<>();
        long[] unfinishedBytes = thatAre(FlowLog.Fate.UNFINISHED, FlowLog.Fate.FAILED)
                .mapToLong(log::bytes)
                .sorted()
                .toArray();
        int counted = 0;
        for (int bucket = 0; bucket < BUCKETS && finished.length > 0; bucket++) {
            int from = (int) ((long) bucket * finished.length / BUCKETS);
            int until = Math.max(from + 1, (int) ((bucket + 1L) * finished.length / BUCKETS));
            long maxBytes = log.bytes(finished[until - 1]);
            int before = counted;
            while (counted < unfinishedBytes.length
                    && (unfinishedBytes[counted] <= maxBytes || bucket == BUCKETS - 1)) {
                counted++;
            }
            FlowCompletion.Spread spread =
                    spread(Arrays.stream(finished, from, until).mapToDouble(log::slowdown));
            buckets.add(new SlowdownBucket(
                    log.bytes(finished[from]),
                    maxBytes,
                    until - from,
                    counted - before,
                    spread.mean(),
                    spread.p50(),
                    spread.p95(),
                    spread.p99()));
        }
        return buckets;
    }

    /** Null if the scenario has no such flows. */
    @Nullable
    FlowCompletion overall() {
        if (log.size() == 0) {
            return null;
        }
        boolean hasAny = finished.length > 0;
        OptionalDouble withUnfinished = thatAre(FlowLog.Fate.FINISHED, FlowLog.Fate.UNFINISHED, FlowLog.Fate.FAILED)
                .mapToDouble(log::slowdown)
                .average();
        return new FlowCompletion(
                measured.length,
                finished.length,
                (int) thatAre(FlowLog.Fate.UNFINISHED).count(),
                (int) thatAre(FlowLog.Fate.FAILED).count(),
                (int) thatAre(FlowLog.Fate.NOT_STARTED).count(),
                hasAny ? spread(IntStream.of(finished).mapToDouble(log::slowdown)) : null,
                hasAny ? spread(IntStream.of(finished).mapToDouble(flow -> log.fctNs(flow) / 1e3)) : null,
                withUnfinished.isPresent() ? withUnfinished.getAsDouble() : null);
    }

    /** A percentile is the value at the index floor(p * n), as in HPCC's analysis script. */
    private static FlowCompletion.Spread spread(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        DoubleUnaryOperator at = share -> sorted[(int) (share * sorted.length)];
        return new FlowCompletion.Spread(
                DoubleStream.of(sorted).average().orElseThrow(),
                at.applyAsDouble(0.5),
                at.applyAsDouble(0.95),
                at.applyAsDouble(0.99),
                at.applyAsDouble(0.999),
                sorted[sorted.length - 1]);
    }

    List<SimFinding> findings() {
        List<SimFinding> found = new ArrayList<>();
        if (log.wasAnyHeldBack()) {
            String text = "A trace had more than " + Cells.count(FlowTrace.MAX_CONNECTIONS, "flow") + " under way, so"
                    + " further flows waited at their senders. The wait counts in their completion times.";
            found.add(new SimFinding("overload", text, List.of()));
        }
        if (log.notLogged() > 0) {
            String text = "The completion times cover the first " + Cells.count(log.size(), "flow") + ", and leave out "
                    + Cells.count(log.notLogged()) + " later ones.";
            found.add(new SimFinding("left_out", text, List.of()));
        }
        return found;
    }
}
