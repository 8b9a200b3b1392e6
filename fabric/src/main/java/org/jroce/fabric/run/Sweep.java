package org.jroce.fabric.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Goodput, fairness and latency over a sweep's points.
 *
 * @param best of the front's points with {@link #NEARLY_ALL} of the highest goodput, and of those the ones within
 *     {@link #FAIRNESS_MARGIN} of the highest fairness, that with the lowest latency. For one collective or job, the
 *     fastest point
 * @param overlapping the points that the seeds do not tell from the best
 */
public record Sweep(List<Point> points, int conflicts, int best, List<Integer> overlapping) {
    public static final double NEARLY_ALL = 0.95;

    /** Jain's index is slow to fall: at 0.95, one of four flows can have half the rate of another. */
    public static final double FAIRNESS_MARGIN = 0.02;

    private static final String GOODPUT = "/total/goodput_gbps";
    private static final String LATENCY = "/total/latency/p99_us";
    private static final String FAIRNESS = "/total/jain_index";
    private static final String BUSBW = "/collectives/0/busbw_GBps";
    private static final String ITERATION = "/jobs/0/time_us";

    /**
     * One combination of settings. Its figures are means over its seeds.
     *
     * @param latencyP99Us that of the probes, if there are any; null if with some seed no message completed
     * @param busbwGBps null unless the traffic is one collective, and that finished
     * @param iterationUs the same for one job of several steps
     * @param pauseFrames rounded up, as the drops are, so that a rare one shows
     * @param brokenFlows those that failed or stalled, added up over the seeds
     * @param pareto whether no other point is as good in goodput, latency and fairness, and better in one
     * @param seeds null if no means were asked for
     */
    public record Point(
            Map<String, String> settings,
            double goodputGbps,
            @Nullable Double latencyP99Us,
            @Nullable Double jainIndex,

            @JsonInclude(JsonInclude.Include.NON_NULL) @JsonProperty("busbw_GBps") @Nullable
            Double busbwGBps,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Double iterationUs,

            long pauseFrames,
            long drops,
            int brokenFlows,
            boolean pareto,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            SeedMeans seeds) {
        static Point of(Variant variant, SeedMeans means, boolean showsSeeds) {
            MeanInterval latency = means.at(LATENCY);
            MeanInterval fairness = means.at(FAIRNESS);
            MeanInterval busbw =
                    isOnly(means, "collectives") && means.tree().path("jobs").isEmpty() ? means.at(BUSBW) : null;
            MeanInterval iteration = isOnly(means, "jobs") ? means.at(ITERATION) : null;
            ToDoubleFunction<String> sum =
                    pointer -> Math.rint(requireNonNull(means.at(pointer)).mean() * means.count());
            return new Point(
                    variant.settings(),
                    requireNonNull(means.at(GOODPUT)).mean(),
                    latency == null || latency.samples() < means.count() ? null : latency.mean(),
                    fairness == null ? null : fairness.mean(),
                    busbw == null ? null : busbw.mean(),
                    iteration == null ? null : iteration.mean(),
                    (long) Math.ceil(sum.applyAsDouble("/pause_frames") / means.count()),
                    (long) Math.ceil(sum.applyAsDouble("/drops") / means.count()),
                    (int) (sum.applyAsDouble("/total/failed_flows") + sum.applyAsDouble("/total/stalled_flows")),
                    false,
                    showsSeeds ? means : null);
        }

        /** Whether the list has one entry, whose ranks are all the flows that there are. */
        private static boolean isOnly(SeedMeans means, String list) {
            JsonNode entries = means.tree().path(list);
            double ranks = entries.at("/0/ranks/mean").asDouble()
                    * entries.at("/0/groups/mean").asDouble(1);
            return entries.size() == 1
                    && ranks == means.tree().at("/total/flows/mean").asDouble();
        }

        public @Nullable MeanInterval iteration() {
            return iterationUs == null ? null : intervalOf(ITERATION, iterationUs);
        }

        /** The figure that a collective or a job is judged by; null for other traffic. */
        private @Nullable MeanInterval ownFigure() {
            return busbwGBps == null ? iteration() : busbw();
        }

        public MeanInterval goodput() {
            return intervalOf(GOODPUT, goodputGbps);
        }

        public @Nullable MeanInterval latency() {
            return latencyP99Us == null ? null : intervalOf(LATENCY, latencyP99Us);
        }

        public @Nullable MeanInterval fairness() {
            return jainIndex == null ? null : intervalOf(FAIRNESS, jainIndex);
        }

        public @Nullable MeanInterval busbw() {
            return busbwGBps == null ? null : intervalOf(BUSBW, busbwGBps);
        }

        private MeanInterval intervalOf(String pointer, double mean) {
            return seeds == null ? MeanInterval.of(mean) : requireNonNull(seeds.at(pointer));
        }

        private double latencyOrWorst() {
            return Objects.requireNonNullElse(latencyP99Us, Double.POSITIVE_INFINITY);
        }

        /** To two decimals, or else differences that nobody cares about would put most points on the front. */
        private long fairnessPercent() {
            return Math.round(100 * Objects.requireNonNullElse(jainIndex, 0.0));
        }

        /** Fewer broken flows always win, because a broken flow frees bandwidth and makes the others look better. */
        private boolean beats(Point other) {
            return brokenFlows != other.brokenFlows
                    ? brokenFlows < other.brokenFlows
                    : isAsGoodAs(other) && !other.isAsGoodAs(this);
        }

        private boolean isAsGoodAs(Point other) {
            return goodputGbps >= other.goodputGbps
                    && latencyOrWorst() <= other.latencyOrWorst()
                    && fairnessPercent() >= other.fairnessPercent();
        }

        /** Latency makes the last choice, so a point need only come near the best in the other two figures. */
        private boolean overlaps(Point best) {
            MeanInterval own = latency();
            MeanInterval bests = best.latency();
            return brokenFlows == best.brokenFlows
                    && (own == null ? bests == null : (bests != null && own.overlaps(bests)))
                    && goodput().highOrMean() >= NEARLY_ALL * best.goodput().lowOrMean()
                    && fairnessOrWorst().highOrMean() >= best.fairnessOrWorst().lowOrMean() - FAIRNESS_MARGIN;
        }

        private MeanInterval fairnessOrWorst() {
            return Objects.requireNonNullElse(fairness(), MeanInterval.of(0));
        }

        private Point among(List<Point> all) {
            boolean unbeaten = all.stream().noneMatch(other -> other.beats(this));
            return new Point(
                    settings,
                    goodputGbps,
                    latencyP99Us,
                    jainIndex,
                    busbwGBps,
                    iterationUs,
                    pauseFrames,
                    drops,
                    brokenFlows,
                    unbeaten,
                    seeds);
        }
    }

    static Sweep of(List<Point> measured, int conflicts) {
        List<Point> points =
                measured.stream().map(point -> point.among(measured)).toList();
        return points.stream().anyMatch(point -> point.ownFigure() != null)
                ? ofJob(points, conflicts)
                : ofFlows(points, conflicts);
    }

    /** Goodput would favour the algorithm that sends the most bytes, and not the one that is done first. */
    private static Sweep ofJob(List<Point> points, int conflicts) {
        Point best = points.stream()
                .filter(point -> point.ownFigure() != null)
                .min(Comparator.comparingInt(Point::brokenFlows)
                        .thenComparingDouble(point -> -Objects.requireNonNullElse(point.busbwGBps, 0.0))
                        .thenComparingDouble(point -> Objects.requireNonNullElse(point.iterationUs, 0.0)))
                .orElseThrow();
        return around(best, points, conflicts, point -> {
            MeanInterval own = point.ownFigure();
            return own != null
                    && point.brokenFlows == best.brokenFlows
                    && own.overlaps(requireNonNull(best.ownFigure()));
        });
    }

    private static Sweep ofFlows(List<Point> points, int conflicts) {
        List<Point> front = points.stream().filter(Point::pareto).toList();
        double highestGbps =
                front.stream().mapToDouble(Point::goodputGbps).max().orElseThrow();
        List<Point> fast = front.stream()
                .filter(point -> point.goodputGbps >= NEARLY_ALL * highestGbps)
                .toList();
        long fairestPercent =
                fast.stream().mapToLong(Point::fairnessPercent).max().orElseThrow();
        Point best = fast.stream()
                .filter(point -> point.fairnessPercent() >= fairestPercent - Math.round(100 * FAIRNESS_MARGIN))
                .min(Comparator.comparingDouble(Point::latencyOrWorst))
                .orElseThrow();
        return around(best, points, conflicts, point -> point.overlaps(best));
    }

    private static Sweep around(Point best, List<Point> points, int conflicts, Predicate<Point> overlapsBest) {
        int position = points.indexOf(best);
        List<Integer> overlapping = IntStream.range(0, points.size())
                .filter(i -> i != position && best.goodput().samples() > 1 && overlapsBest.test(points.get(i)))
                .boxed()
                .toList();
        return new Sweep(points, conflicts, position, overlapping);
    }

    /** With the best point, from the lowest latency to the highest. */
    public List<Point> front() {
        return points.stream()
                .filter(point -> point.pareto || point.equals(points.get(best)))
                .sorted(Comparator.comparingDouble(Point::latencyOrWorst)
                        .thenComparingDouble(point -> -point.goodputGbps))
                .toList();
    }
}
