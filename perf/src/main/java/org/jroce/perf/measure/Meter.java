package org.jroce.perf.measure;

/** Measures the bandwidth of one direction at one size. */
public interface Meter extends Observer {
    /** Whether a timed run has had its time. */
    default boolean isOver(long nowNs) {
        return false;
    }

    Bandwidth report(int messageBytes);
}
