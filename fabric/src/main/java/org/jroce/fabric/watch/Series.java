package org.jroce.fabric.watch;

import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One quantity, step by step. It takes no memory while it is zero. */
final class Series {
    static final int MAX_STEPS = 800;

    private final DoubleBinaryOperator merge;
    private float @Nullable [] values;

    private Series(DoubleBinaryOperator merge) {
        this.merge = merge;
    }

    static Series ofMeans() {
        return new Series((first, second) -> (first + second) / 2);
    }

    static Series ofPeaks() {
        return new Series(Math::max);
    }

    static Series ofInstants() {
        return new Series((first, second) -> second);
    }

    void set(int step, double value) {
        if (values == null && value != 0) {
            values = new float[MAX_STEPS];
        }
        if (values != null) {
            values[step] = (float) value;
        }
    }

    /** Merges each pair of steps into one. */
    void halve() {
        for (int step = 0; values != null && step < MAX_STEPS / 2; step++) {
            values[step] = (float) merge.applyAsDouble(values[2 * step], values[2 * step + 1]);
        }
    }

    double sum(int steps) {
        return values == null
                ? 0
                : IntStream.range(0, steps).mapToDouble(this::get).sum();
    }

    List<Float> first(int steps) {
        return IntStream.range(0, steps).mapToObj(this::get).toList();
    }

    private float get(int step) {
        return values == null ? 0 : values[step];
    }
}
