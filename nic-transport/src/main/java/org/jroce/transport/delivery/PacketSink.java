package org.jroce.transport.delivery;

import org.jroce.core.wire.Packet;

/** The transport above selective repeat. */
public interface PacketSink {
    /** Takes a packet whose turn has come. */
    void onInOrder(Packet packet, long nowNs);

    /**
     * Stores the payload of a packet that came early, if its place is known and that is safe. Returns whether it did.
     */
    boolean placeEarly(Packet packet);
}
