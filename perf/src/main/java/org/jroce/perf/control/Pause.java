package org.jroce.perf.control;

import java.time.Duration;

/** What to do while there is nothing to read. The thread that waits has a NIC to run. */
@FunctionalInterface
public interface Pause {
    void spend(Duration time) throws InterruptedException;
}
