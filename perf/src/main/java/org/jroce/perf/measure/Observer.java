package org.jroce.perf.measure;

/** Hears of each message. */
public interface Observer {
    Observer NONE = new Observer() {};

    default void onPosting() {}

    /** One that we sent has completed, or one has arrived. */
    default void onCompleted() {}
}
