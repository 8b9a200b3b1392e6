package org.jroce.lab.trace;

/**
 * One arrow of a ladder diagram.
 *
 * @param followsOmission whether packets before it are left out
 */
public record Rung(
        long frame, long timeNs, boolean goesRight, String text, boolean standsOut, boolean followsOmission) {
    public Rung afterOmission() {
        return new Rung(frame, timeNs, goesRight, text, standsOut, true);
    }
}
