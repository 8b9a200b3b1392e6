package org.jroce.fabric.watch;

import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import org.jroce.report.Plot;
import org.jspecify.annotations.Nullable;

/** One quantity, step by step. It takes no memory while it is zero. */
final class Series {
    static final int MAX_STEPS = 800;

    /** These make one value out of those of two steps. */
    static final DoubleBinaryOperator MEAN = (first, second) -> (first + second) / 2;

    static final DoubleBinaryOperator LATEST = (first, second) -> second;

    private final String name;
    private final DoubleBinaryOperator merge;
    private float @Nullable [] values;

    Series(String name, DoubleBinaryOperator merge) {
        this.name = name;
        this.merge = merge;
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

    Plot.Line toLine(int steps) {
        return new Plot.Line(name, IntStream.range(0, steps).mapToObj(this::get).toList());
    }

    private float get(int step) {
        return values == null ? 0 : values[step];
    }
}
