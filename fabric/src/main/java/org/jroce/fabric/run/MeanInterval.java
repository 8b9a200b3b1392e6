package org.jroce.fabric.run;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.apache.commons.statistics.descriptive.Mean;
import org.apache.commons.statistics.descriptive.Variance;
import org.apache.commons.statistics.interval.Interval;
import org.apache.commons.statistics.interval.NormalConfidenceInterval;
import org.jspecify.annotations.Nullable;

/**
 * The mean of a figure over seeds, with its 95% confidence interval by Student's t.
 *
 * @param low null for one sample, which says nothing about the spread; likewise the high end
 * @param samples how many seeds had this figure
 */
public record MeanInterval(
        double mean, @Nullable Double low, @Nullable Double high, int samples) {
    private static final double ERROR_RATE = 0.05;

    public static MeanInterval of(double... values) {
        double first = values[0];
        if (DoubleStream.of(values).allMatch(value -> value == first)) {
            Double end = values.length == 1 ? null : first; // A sum would change the last digit.
            return new MeanInterval(first, end, end, values.length);
        }
        double mean = Mean.of(values).getAsDouble();
        Interval interval = NormalConfidenceInterval.MEAN.fromErrorRate(
                mean, Variance.of(values).getAsDouble(), values.length, ERROR_RATE);
        return new MeanInterval(mean, interval.getLowerBound(), interval.getUpperBound(), values.length);
    }

    /** Reads one out of the tree of {@link SeedMeans}. Null if the node is anything else. */
    public static @Nullable MeanInterval in(JsonNode node) {
        if (!node.path("mean").isNumber()) {
            return null;
        }
        boolean hasEnds = node.hasNonNull("low");
        return new MeanInterval(
                node.path("mean").doubleValue(),
                hasEnds ? node.path("low").doubleValue() : null,
                hasEnds ? node.path("high").doubleValue() : null,
                node.path("samples").intValue());
    }

    public double lowOrMean() {
        return Objects.requireNonNullElse(low, mean);
    }

    public double highOrMean() {
        return Objects.requireNonNullElse(high, mean);
    }

    boolean overlaps(MeanInterval other) {
        return lowOrMean() <= other.highOrMean() && other.lowOrMean() <= highOrMean();
    }
}
