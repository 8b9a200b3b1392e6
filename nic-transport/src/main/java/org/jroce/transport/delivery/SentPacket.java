package org.jroce.transport.delivery;

import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/** What a sender remembers of one packet. The records are reused. */
final class SentPacket {
    int sequence;
    int psn;

    /** What it counts for in the window. An ACK counts for nothing. */
    int bytes;

    /** When it last left. */
    long sentNs;

    // The rest is for selective repeat.
    long firstSentNs;
    int attempt;
    int portIndex;

    /** Counts the connection's transmissions, since several may have one time. */
    long sendOrder;

    boolean wasOvertaken;

    /** Null once it has arrived. */
    @Nullable
    Frame copy;

    @Nullable
    SentList list;

    @Nullable
    SentPacket previous;

    @Nullable
    SentPacket next;
}
