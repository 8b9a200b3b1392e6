package org.jroce.perf.control;

import java.time.Duration;

/** What a thread does while it waits for the peer's next record. Usually it must keep running its NIC. */
@FunctionalInterface
public interface IdleAction {
    void runFor(Duration time) throws InterruptedException;
}
