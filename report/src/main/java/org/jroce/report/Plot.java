package org.jroce.report;

import java.util.List;

/**
 * Some quantities over time.
 *
 * @param startUs when the first step begins
 * @param stepUs the first value is for the end of the first step
 */
public record Plot(String title, String unit, double startUs, double stepUs, List<Line> lines) {
    public Plot(String title, String unit, double stepUs, List<Line> lines) {
        this(title, unit, 0, stepUs, lines);
    }

    /** A value is NaN where there is none. */
    public record Line(String name, List<Float> values) {}
}
