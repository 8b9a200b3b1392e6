package org.jroce.verbs;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jroce.verbs.internal.device.Driver;

/** The application's side of one object of the verbs core, which only the engine's thread may touch. */
abstract class Resource implements AutoCloseable {
    final Driver driver;

    private final VerbsObject object;

    Resource(Driver driver, VerbsObject object) {
        this.driver = driver;
        this.object = object;
    }

    final boolean isClosed() {
        return object.isClosed();
    }

    final void requireOpen() {
        object.requireOpen();
    }

    /** Runs a verb on the engine's thread, unless this object is closed. */
    final <T> T call(Supplier<T> verb) {
        requireOpen();
        return driver.call(() -> {
            requireOpen();
            return verb.get();
        });
    }

    final void run(Runnable verb) {
        call(() -> {
            verb.run();
            return this;
        });
    }

    final boolean waitUntil(BooleanSupplier condition, Duration timeout) throws InterruptedException {
        requireOpen();
        return driver.await(condition, TimeUnit.NANOSECONDS.convert(timeout));
    }

    /** Closes this object, and all that was created from it. Closing it again does nothing. */
    @Override
    public void close() {
        closeBy(object::close);
    }

    final void closeBy(Runnable verb) {
        try {
            run(verb);
        } catch (IllegalStateException e) {
            if (!object.isClosed()) {
                throw e;
            }
        }
    }
}
