package org.jroce.transport.schedule;

import java.util.HashMap;
import java.util.Map;
import org.jroce.core.address.Gid;

/** The send window of each peer, for as long as a QP is connected to it. */
public final class SendWindows {
    private final int limitPackets;
    private final int turnPackets;
    private final Timers timers;
    private final Map<Gid, SendWindow> byPeer = new HashMap<>();
    private final Map<Gid, Integer> members = new HashMap<>();

    /** A limit of 0 sets none. */
    public SendWindows(int limitPackets, int turnPackets, Timers timers) {
        this.timers = timers;
        this.limitPackets = limitPackets;
        this.turnPackets = turnPackets;
    }

    public SendWindow join(Gid peer) {
        if (limitPackets == 0) {
            return new SendWindow(SendWindow.MAX_PACKETS, turnPackets, timers);
        }
        members.merge(peer, 1, Integer::sum);
        return byPeer.computeIfAbsent(peer, gid -> new SendWindow(limitPackets, turnPackets, timers));
    }

    public void leave(Gid peer) {
        if (members.computeIfPresent(peer, (gid, count) -> count == 1 ? null : count - 1) == null) {
            byPeer.remove(peer);
        }
    }
}
