package org.jroce.inspect.report;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

/** A range of whole numbers, with up to six ticks at the multiples of 1, 2 or 5 times a power of ten. */
record PlotAxis(long min, long max) {
    private static final int MAX_STEPS = 5;

    /** Values beyond this come only from a damaged file, and would overflow. */
    private static final long LIMIT = Long.MAX_VALUE / 8;

    static PlotAxis over(LongSummaryStatistics values) {
        long min = Math.max(-LIMIT, Math.min(LIMIT, values.getMin()));
        return new PlotAxis(min, Math.max(min + 1, Math.min(LIMIT, values.getMax())));
    }

    /** From 0 at its start to 1 at its end. */
    double shareOf(long value) {
        return (double) (Math.max(min, Math.min(max, value)) - min) / (double) (max - min);
    }

    long step() {
        for (long power = 1; ; power *= 10) {
            for (long step : new long[] {power, 2 * power, 5 * power}) {
                if ((max - min) / step <= MAX_STEPS) {
                    return step;
                }
            }
        }
    }

    List<Long> ticks() {
        long step = step();
        return LongStream.rangeClosed(-Math.floorDiv(-min, step), Math.floorDiv(max, step))
                .mapToObj(multiple -> multiple * step)
                .toList();
    }
}
