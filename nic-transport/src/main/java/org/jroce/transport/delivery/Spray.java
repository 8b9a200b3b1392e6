package org.jroce.transport.delivery;

import java.util.Arrays;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Packet;

/**
 * Chooses each packet's UDP source port, and with it the path that ECMP gives it. The ports take turns. One whose
 * packet was marked or trimmed misses a turn. One whose packets are lost twice in a row is put aside, for longer each
 * time.
 */
final class Spray {
    private static final int LOSSES_TO_RETIRE = 2;
    private static final int RETIRED_RTTS = 64;
    private static final int MAX_DOUBLINGS = 8;

    private final long baseRttNs;
    private final Probe probe;
    private final boolean[] isCongested;
    private final int[] lossesInARow;
    private final long[] retiredUntilNs;
    private int cursor;

    Spray(int ports, long baseRttNs, Probe probe) {
        this.baseRttNs = baseRttNs;
        this.probe = probe;
        this.isCongested = new boolean[ports];
        this.lossesInARow = new int[ports];
        this.retiredUntilNs = new long[ports];
        Arrays.fill(retiredUntilNs, Long.MIN_VALUE);
    }

    /** The ports follow the connection's own, inside the range from 49152 up that RoCE uses. */
    static void apply(int portIndex, Packet packet) {
        packet.udpSourcePort(0xC000 | ((packet.udp().sourcePort() + portIndex) & 0x3FFF));
    }

    /** Returns the index of a port. If all are bad, they take turns all the same. */
    int choose(long nowNs) {
        for (int passed = 0; passed < isCongested.length; passed++) {
            int index = advance();
            if (isCongested[index]) {
                isCongested[index] = false;
                probe.noted(Counter.SPRAY_PORTS_SKIPPED, index);
            } else if (retiredUntilNs[index] <= nowNs) {
                return index;
            }
        }
        return advance();
    }

    private int advance() {
        int index = cursor;
        cursor = (cursor + 1) % isCongested.length;
        return index;
    }

    void onArrived(int portIndex) {
        lossesInARow[portIndex] = 0;
    }

    void onCongested(int portIndex) {
        isCongested[portIndex] = true;
    }

    void onLost(int portIndex, long nowNs) {
        if (retiredUntilNs[portIndex] <= nowNs && ++lossesInARow[portIndex] >= LOSSES_TO_RETIRE) {
            int doublings = Math.min(lossesInARow[portIndex] - LOSSES_TO_RETIRE, MAX_DOUBLINGS);
            retiredUntilNs[portIndex] = nowNs + ((RETIRED_RTTS * baseRttNs) << doublings);
            probe.noted(Counter.SPRAY_PORTS_RETIRED, portIndex);
        }
    }
}
