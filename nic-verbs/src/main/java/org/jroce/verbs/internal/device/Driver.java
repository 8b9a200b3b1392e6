package org.jroce.verbs.internal.device;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs an engine, and is the only way to it from the API. */
public interface Driver {
    String CANNOT_SHARE_WAIT = "one wait covers devices that each have their own thread,"
            + " or the Threading.CALLER devices of one network in memory";

    /** Runs a control call on the engine's thread, after all that was posted before it, and waits for it. */
    <T> T call(Supplier<T> task);

    /** The same for a call without a result. */
    default void run(Runnable task) {
        call(() -> {
            task.run();
            return this;
        });
    }

    /** Throws on a thread that is in the middle of running the engine, as a trace consumer's is. */
    void requireOutsideEngine();

    /** Throws if the engine has stopped. */
    void requireRunning();

    /** Says that the ring of posts has something new. */
    void onPosted();

    /** Gives the engine one pass, if it is the caller's to give. Returns how much was done. */
    int progress();

    /** Returns whether the condition came true in time. The condition may be tested on the engine's thread. */
    boolean await(BooleanSupplier condition, long timeoutNs) throws InterruptedException;

    /**
     * Like {@link #await}, for a condition that the engines of the other drivers may also make true.
     *
     * @throws IllegalArgumentException if one thread cannot wait for all these drivers
     */
    boolean awaitWith(List<Driver> others, BooleanSupplier condition, long timeoutNs) throws InterruptedException;

    /** Stops the engine and closes its link. */
    void close();
}
