package org.jroce.fabric.study;

import java.util.List;
import org.jroce.fabric.result.Outcome;
import org.jroce.fabric.result.Result;
import org.jspecify.annotations.Nullable;

/**
 * What came of a study.
 *
 * @param cases of a sweep, only its best point
 */
public record StudyResult(
        String title, List<Case> cases, @Nullable Sweep sweep, boolean captureWasCutShort) {
    /** One variant, in full. */
    public record Case(Variant variant, Outcome outcome) {
        public Result result() {
            return outcome.result();
        }
    }
}
