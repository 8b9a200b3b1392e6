package org.jroce.perf.measure;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** For {@code -n}: the average runs from the first post to the last completion. */
public final class CountedMeter implements MessageObserver {
    /** perftest prints no peak above this many iterations. */
    private static final long MAX_ITERATIONS_FOR_PEAK = 20_000;

    private static final long MAX_SAMPLES = 1 << 21;

    private final LongSupplier clock;
    private final long messages;
    private final double mostPerSecond;
    private final long[] postedNs;
    private final long[] completedNs;
    private long posted;
    private long completed;
    private long startNs;
    private long endNs;

    /** @param mostPerSecond the rate limit, or infinity. It caps the result, since no gap follows the last message */
    public CountedMeter(long iterations, int queuePairs, boolean findsPeak, double mostPerSecond, LongSupplier clock) {
        this.mostPerSecond = mostPerSecond;
        this.clock = clock;
        this.messages = iterations * queuePairs;
        int samples = findsPeak ? samplesForPeak(iterations, queuePairs) : 0;
        this.postedNs = new long[samples];
        this.completedNs = new long[samples];
    }

    /** How many messages' times are kept to find the peak: all or none. */
    public static int samplesForPeak(long iterations, int queuePairs) {
        long messages = iterations * queuePairs;
        return iterations <= MAX_ITERATIONS_FOR_PEAK && messages <= MAX_SAMPLES ? (int) messages : 0;
    }

    @Override
    public void onPosting() {
        if (posted == 0) {
            startNs = clock.getAsLong();
        }
        if (posted < postedNs.length) {
            postedNs[(int) posted] = posted == 0 ? startNs : clock.getAsLong();
        }
        posted++;
    }

    @Override
    public void onCompleted(int count) {
        if (completed < completedNs.length) {
            endNs = clock.getAsLong();
            Arrays.fill(completedNs, (int) completed, (int) completed + count, endNs);
        } else if (completed + count == messages) {
            endNs = clock.getAsLong();
        }
        completed += count;
    }

    /** The result of one or more engines, as if one had sent all their messages. */
    public static Bandwidth report(List<CountedMeter> meters, int messageBytes) {
        long messages = meters.stream().mapToLong(meter -> meter.messages).sum();
        long startNs = meters.stream().mapToLong(meter -> meter.startNs).min().orElseThrow();
        long endNs = meters.stream().mapToLong(meter -> meter.endNs).max().orElseThrow();
        double averageNs = Math.max((double) (endNs - startNs) / messages, 1e9 / meters.get(0).mostPerSecond);
        long[] postedNs = inOrder(meters.stream().map(meter -> meter.postedNs), startNs);
        long[] completedNs = inOrder(meters.stream().map(meter -> meter.completedNs), startNs);
        double peak = postedNs.length < messages
                ? 0
                : messageBytes * 1e9 / bestNsPerMessage(postedNs, completedNs, averageNs);
        return new Bandwidth(messageBytes, messages, peak, 1e9 / averageNs);
    }

    private static long[] inOrder(Stream<long[]> timesNs, long originNs) {
        return timesNs.flatMapToLong(Arrays::stream)
                .map(ns -> ns - originNs)
                .sorted()
                .toArray();
    }

    /**
     * The least time per message over any span from a post to a later completion. Trying every span is quadratic, so
     * this takes the span that beats a guess by most as the next guess, which settles in a few passes (Dinkelbach).
     */
    private static double bestNsPerMessage(long[] postedNs, long[] completedNs, double firstGuessNs) {
        double bestNs = firstGuessNs;
        while (true) {
            int start = 0;
            double widestLeadNs = 0;
            double nextNs = bestNs;
            for (int end = 0; end < completedNs.length; end++) {
                if (postedNs[end] - bestNs * end > postedNs[start] - bestNs * start) {
                    start = end;
                }
                int span = end - start + 1;
                double spanNs = (double) (completedNs[end] - postedNs[start]);
                if (bestNs * span - spanNs > widestLeadNs) {
                    widestLeadNs = bestNs * span - spanNs;
                    nextNs = spanNs / span;
                }
            }
            if (nextNs >= bestNs) {
                return bestNs;
            }
            bestNs = nextNs;
        }
    }
}
