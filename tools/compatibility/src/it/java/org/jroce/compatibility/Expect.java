package org.jroce.compatibility;

import java.time.Duration;
import java.util.Objects;

/** Assertions that need no test library, so that the class path holds only what a user's would. */
final class Expect {
    /** The limit for something that must happen. Only a failing run waits this long. */
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** A call that should throw. */
    interface Call {
        void run() throws InterruptedException;
    }

    private Expect() {}

    static void that(boolean condition) {
        equal(condition, true);
    }

    static void equal(Object actual, Object expected) {
        if (!Objects.deepEquals(actual, expected)) {
            throw new AssertionError("expected " + expected + ", but got " + actual);
        }
    }

    static void equalNumber(long actual, long expected) {
        equal(actual, expected);
    }

    static void contains(Object text, String part) {
        if (!text.toString().contains(part)) {
            throw new AssertionError("expected '" + part + "' in '" + text + "'");
        }
    }

    static void illegalArgument(Call call) throws InterruptedException {
        thrown(IllegalArgumentException.class, call);
    }

    static void illegalState(Call call) throws InterruptedException {
        thrown(IllegalStateException.class, call);
    }

    static <T extends RuntimeException> T thrown(Class<T> type, Call call) throws InterruptedException {
        try {
            call.run();
        } catch (RuntimeException e) {
            if (type.isInstance(e)) {
                return type.cast(e);
            }
            throw new AssertionError("expected " + type.getName() + ", but got " + e, e);
        }
        throw new AssertionError("expected " + type.getName() + ", but nothing was thrown");
    }
}
