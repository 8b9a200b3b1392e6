package org.jroce.cc.api;

/** A switch port at the moment when a packet left it. jroce implements this, and may add methods to it. */
public interface Telemetry {
    /** The switch's own clock. Only differences between two ACKs mean anything. */
    long timeNs();

    /** All that the port has sent. Only differences between two ACKs mean anything. */
    long sentBytes();

    /** What was waiting behind the packet in its queue. */
    long queueBytes();

    double rateBps();
}
