package org.jroce.core.observe;

/** Receives trace events on the engine's thread. */
@FunctionalInterface
public interface TraceListener {
    /** In place of a QP number, for an event that concerns the whole device. */
    int NO_QP = 0;

    void onEvent(long timeNs, int qpn, TraceEvent event);
}
