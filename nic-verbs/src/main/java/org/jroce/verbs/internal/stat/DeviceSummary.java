package org.jroce.verbs.internal.stat;

import java.io.UncheckedIOException;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.qp.QpState;
import org.jroce.verbs.internal.device.Driver;

/**
 * A device at one moment, with its QPs summed up. Unlike a {@link Snapshot}, its size does not grow with their number.
 *
 * @param queuePairs how many are in each state, by the state's name
 * @param limitedQueuePairs how many DCQCN holds below the line rate. The rates and alpha are of those alone
 * @param leastRateBps infinite if there are none
 */
public record DeviceSummary(
        Map<String, Long> counters,
        Map<String, Integer> queuePairs,
        int limitedQueuePairs,
        double leastRateBps,
        double totalRateBps,
        double greatestAlpha,
        boolean isClosed) {

    /** Any thread may call this. A closed device gives its last counters, and no QPs. */
    public static DeviceSummary of(Engine engine, Driver driver) {
        try {
            return driver.call(() -> ofRunning(engine));
        } catch (IllegalStateException | UncheckedIOException e) {
            // The engine has stopped for good, so no other thread touches its counters.
            return new DeviceSummary(engine.counters().snapshot(), Map.of(), 0, Double.POSITIVE_INFINITY, 0, 0, true);
        }
    }

    private static DeviceSummary ofRunning(Engine engine) {
        long nowNs = engine.clockNs();
        Map<String, Integer> states = new LinkedHashMap<>();
        Stream.of(QpState.values()).forEach(state -> states.put(state.name(), 0));
        DoubleSummaryStatistics rates = new DoubleSummaryStatistics();
        DoubleSummaryStatistics alphas = new DoubleSummaryStatistics();
        engine.forEachQueuePair(qp -> {
            states.merge(qp.state().name(), 1, Integer::sum);
            double rateBps = qp.rateLimitBps(nowNs);
            if (Double.isFinite(rateBps)) {
                rates.accept(rateBps);
                double alpha = qp.alpha(nowNs);
                if (!Double.isNaN(alpha)) {
                    alphas.accept(alpha);
                }
            }
        });
        return new DeviceSummary(
                engine.counters().snapshot(),
                states,
                (int) rates.getCount(),
                rates.getMin(),
                rates.getSum(),
                Math.max(0, alphas.getMax()),
                false);
    }
}
