package org.jroce.fabric.run;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.TenantResult;
import org.jspecify.annotations.Nullable;

/**
 * Throughput against latency, over a sweep's points.
 *
 * @param best of the points within {@link #NEARLY_ALL} of the highest goodput, that with the lowest latency
 */
public record Sweep(List<Point> points, int conflicts, int best) {
    public static final double NEARLY_ALL = 0.95;

    /**
     * One combination of settings.
     *
     * @param latencyP99Us that of the probes, if there are any; null if no message completed
     * @param brokenFlows those that failed or stalled
     * @param pareto whether no other point is as good in both, and better in one
     */
    public record Point(
            Map<String, String> settings,
            double goodputGbps,
            @Nullable Double latencyP99Us,
            @Nullable Double jainIndex,
            long pauseFrames,
            long drops,
            int brokenFlows,
            boolean pareto) {
        public static Point of(Variant variant, Result result) {
            TenantResult total = result.total();
            MessageLatency latency = total.latency();
            return new Point(
                    variant.settings(),
                    total.goodputGbps(),
                    latency == null ? null : latency.p99Us(),
                    total.jainIndex(),
                    result.pauseFrames(),
                    result.drops(),
                    total.failedFlows() + total.stalledFlows(),
                    false);
        }

        private double latencyOrWorst() {
            return Objects.requireNonNullElse(latencyP99Us, Double.POSITIVE_INFINITY);
        }

        /** Fewer broken flows always win, because a broken flow frees bandwidth and makes the others look better. */
        private boolean beats(Point other) {
            if (brokenFlows != other.brokenFlows) {
                return brokenFlows < other.brokenFlows;
            }
            return goodputGbps >= other.goodputGbps
                    && latencyOrWorst() <= other.latencyOrWorst()
                    && (goodputGbps > other.goodputGbps || latencyOrWorst() < other.latencyOrWorst());
        }

        private Point among(List<Point> all) {
            boolean unbeaten = all.stream().noneMatch(other -> other.beats(this));
            return new Point(settings, goodputGbps, latencyP99Us, jainIndex, pauseFrames, drops, brokenFlows, unbeaten);
        }
    }

    public static Sweep of(List<Point> measured, int conflicts) {
        List<Point> points =
                measured.stream().map(point -> point.among(measured)).toList();
        double highestGbps = points.stream()
                .filter(Point::pareto)
                .mapToDouble(Point::goodputGbps)
                .max()
                .orElseThrow();
        Point best = points.stream()
                .filter(point -> point.pareto && point.goodputGbps >= NEARLY_ALL * highestGbps)
                .min(Comparator.comparingDouble(Point::latencyOrWorst))
                .orElseThrow();
        return new Sweep(points, conflicts, points.indexOf(best));
    }

    /** From the lowest latency to the highest goodput. */
    public List<Point> front() {
        return points.stream()
                .filter(Point::pareto)
                .sorted(Comparator.comparingDouble(Point::goodputGbps))
                .toList();
    }
}
