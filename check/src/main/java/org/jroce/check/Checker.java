package org.jroce.check;

import java.util.List;
import java.util.function.Consumer;
import org.jroce.report.RunFailure;

/** Runs checks against one peer. */
public interface Checker {
    /** @throws RunFailure if the peer cannot be set up, or stops answering. That is an error, not a verdict */
    void run(List<Check> checks, Consumer<CheckResult> results) throws InterruptedException;
}
