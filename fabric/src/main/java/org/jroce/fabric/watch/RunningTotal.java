package org.jroce.fabric.watch;

import java.util.function.DoubleSupplier;

/** A total that only grows, and how much of it came after the warm-up, and in the latest step. */
final class RunningTotal {
    private final DoubleSupplier total;
    private double unmeasured;
    private double stepped;

    RunningTotal(DoubleSupplier total) {
        this.total = total;
    }

    void startMeasuring() {
        unmeasured = total.getAsDouble();
    }

    double measured() {
        return total.getAsDouble() - unmeasured;
    }

    double takeStep() {
        double before = stepped;
        stepped = total.getAsDouble();
        return stepped - before;
    }
}
