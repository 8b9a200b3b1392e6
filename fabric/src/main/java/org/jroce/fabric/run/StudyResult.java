package org.jroce.fabric.run;

import java.util.List;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SearchResult;
import org.jroce.fabric.result.SimOutcome;
import org.jspecify.annotations.Nullable;

/**
 * The results of a study.
 *
 * @param cases of a sweep, only its best point
 */
public record StudyResult(
        String title,
        List<Case> cases,
        @Nullable Sweep sweep,
        @Nullable SearchResult search,
        boolean captureWasCutShort) {
    /** One variant, in full. */
    public record Case(Variant variant, SimOutcome outcome) {
        public Result result() {
            return outcome.result();
        }
    }
}
