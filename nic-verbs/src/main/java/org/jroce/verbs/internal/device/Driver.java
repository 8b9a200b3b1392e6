package org.jroce.verbs.internal.device;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs an engine, and is the only way to it from the API. */
public interface Driver {
    /** Runs a control call on the engine's thread, after all that was posted before it, and waits for it. */
    <T> T call(Supplier<T> task);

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

    /** Stops the engine and closes its link. */
    void close();
}
