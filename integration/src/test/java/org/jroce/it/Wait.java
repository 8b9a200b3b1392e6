package org.jroce.it;

import static org.assertj.core.api.Assertions.fail;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Tests wait for events, never for a time that should be enough. The bound only turns a hang into a failure. */
final class Wait {
    static final Duration TIMEOUT = Duration.ofMinutes(5);

    private Wait() {}

    static void until(Supplier<String> what, BooleanSupplier condition) {
        long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
        for (long pauseMs = 1; !condition.getAsBoolean(); pauseMs = Math.min(2 * pauseMs, 20)) {
            if (System.nanoTime() > deadlineNs) {
                fail("waited " + TIMEOUT.toSeconds() + " s for " + what.get());
            }
            sleep(pauseMs);
        }
    }

    private static void sleep(long timeMs) {
        try {
            Thread.sleep(timeMs);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted", e);
        }
    }
}
