package org.jroce.transport.schedule;

import java.util.HashMap;
import java.util.Map;
import org.jroce.core.address.Gid;

/**
 * The send window of each peer and priority, for as long as a QP uses it. Priorities do not share one, because the
 * packets of a paused priority would fill it.
 */
public final class SendWindows {
    private final int limitPackets;
    private final int turnPackets;
    private final Timers timers;
    private final Map<WindowKey, SendWindow> byPath = new HashMap<>();
    private final Map<WindowKey, Integer> members = new HashMap<>();

    private record WindowKey(Gid peer, int priority) {}

    /** A limit of 0 sets none. */
    public SendWindows(int limitPackets, int turnPackets, Timers timers) {
        this.timers = timers;
        this.limitPackets = limitPackets;
        this.turnPackets = turnPackets;
    }

    public SendWindow join(Gid peer, int priority) {
        if (limitPackets == 0) {
            return new SendWindow(SendWindow.MAX_PACKETS, turnPackets, timers);
        }
        WindowKey path = new WindowKey(peer, priority);
        members.merge(path, 1, Integer::sum);
        return byPath.computeIfAbsent(path, unused -> new SendWindow(limitPackets, turnPackets, timers));
    }

    public void leave(Gid peer, int priority) {
        WindowKey path = new WindowKey(peer, priority);
        if (members.computeIfPresent(path, (unused, count) -> count == 1 ? null : count - 1) == null) {
            byPath.remove(path);
        }
    }

    /** The packets that count against any window. */
    public int heldPackets() {
        return byPath.values().stream().mapToInt(SendWindow::heldPackets).sum();
    }

    public int size() {
        return byPath.size();
    }
}
