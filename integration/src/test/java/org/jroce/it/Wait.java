package org.jroce.it;

import static org.assertj.core.api.Assertions.fail;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Tests wait for events, never for a time that should be enough. The bound only turns a hang into a failure. */
final class Wait {
    static final Duration TIMEOUT = Duration.ofSeconds(90);

    private Wait() {}

    static void until(Supplier<String> what, BooleanSupplier condition) {
        until(what, condition, TIMEOUT);
    }

    static void until(Supplier<String> what, BooleanSupplier condition, Duration patience) {
        long deadlineNs = System.nanoTime() + patience.toNanos();
        for (long pauseMs = 1; !condition.getAsBoolean(); pauseMs = Math.min(2 * pauseMs, 20)) {
            if (System.nanoTime() > deadlineNs) {
                fail("waited " + patience.toSeconds() + " s for " + what.get());
            }
            pause(Duration.ofMillis(pauseMs));
        }
    }

    static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted", e);
        }
    }
}
