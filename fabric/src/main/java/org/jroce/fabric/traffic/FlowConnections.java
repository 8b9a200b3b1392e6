package org.jroce.fabric.traffic;

import org.jroce.core.observe.Counter;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.topology.FlowKey;
import org.jspecify.annotations.Nullable;

/** The connections of one flow, and what they have carried, closed ones included. */
public interface FlowConnections {
    MessageChannel connect(int to, QpPair.DeliveryListener listener);

    /** Over the link inside their server. What it carries does not count as this flow's. */
    default MessageChannel connectInServer(int to, QpPair.DeliveryListener listener) {
        return connect(to, listener);
    }

    void disconnect(MessageChannel channel);

    /** Frees what its connections hold, once the flow is over. */
    default void disconnectAll() {}

    /** Null unless its first connection crosses a simulated network. */
    default @Nullable FlowKey firstFlowKey() {
        return null;
    }

    /** Payload that the receiver has accepted, each byte once. */
    long deliveredBytes();

    /** Only the counters of CNPs handled, packets resent and timeouts are kept. */
    long count(Counter counter);

    /** What DCQCN allows its oldest connection now; NaN if there is none, or it has no DCQCN. */
    double rateBps();

    /** NaN where it is not known. */
    default double alpha() {
        return Double.NaN;
    }
}
