package org.jroce.transport.delivery;

import org.agrona.concurrent.NanoClock;
import org.jroce.cc.PathFigures;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Envelope;
import org.jroce.transport.schedule.Scheduler;
import org.jroce.transport.schedule.Timers;

/** What the parts of the extension share for one connection: the path to the peer, and what the NIC provides. */
public record Delivery(
        Scheduler scheduler,
        Timers timers,
        NanoClock clock,
        FrameCopies copies,
        Probe probe,
        Envelope envelope,
        int remoteQpn,
        PathFigures path) {

    /** How far the newest packet may be ahead of the oldest that is missing. Its bitmap must fit in one packet. */
    int spanPackets() {
        return Math.min(SequenceBits.SIZE, Byte.SIZE * path.pathMtuBytes()) - Long.SIZE;
    }
}
