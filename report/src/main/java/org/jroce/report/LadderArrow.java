package org.jroce.report;

/**
 * One arrow of a ladder diagram.
 *
 * @param followsOmission whether packets before it are left out
 * @param isLost whether it is known not to arrive
 */
public record LadderArrow(
        long frame,
        long timeNs,
        boolean goesRight,
        String text,
        boolean standsOut,
        boolean followsOmission,
        boolean isLost) {
    public LadderArrow(
            long frame, long timeNs, boolean goesRight, String text, boolean standsOut, boolean followsOmission) {
        this(frame, timeNs, goesRight, text, standsOut, followsOmission, false);
    }

    public LadderArrow afterOmission() {
        return new LadderArrow(frame, timeNs, goesRight, text, standsOut, true, isLost);
    }
}
