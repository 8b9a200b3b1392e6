package org.jroce.fabric.host;

import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.topology.FlowKey;
import org.jspecify.annotations.Nullable;

/** A reliable connection, as the application that posts its messages sees it. */
public interface MessageChannel {
    /** There must be fewer than its depth in flight. */
    void post(long message, int bytes);

    /** Holds the data to this many bits of payload a second. */
    void pace(double payloadBps);

    /** That of the host that posts the messages. */
    EventQueue clock();

    /** Inside a server, how long its sender's link has been given to send, for all its channels. Otherwise 0. */
    default long serverLinkBusyNs() {
        return 0;
    }

    /** Null unless it crosses a simulated network. */
    default @Nullable FlowKey flowKey() {
        return null;
    }
}
