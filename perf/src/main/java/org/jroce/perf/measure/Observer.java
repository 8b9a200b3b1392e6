package org.jroce.perf.measure;

/** Hears of each message. */
public interface Observer {
    Observer NONE = new Observer() {};

    default void onPosting() {}

    /** Some that we sent have completed together, or have arrived. */
    default void onCompleted(int count) {}
}
