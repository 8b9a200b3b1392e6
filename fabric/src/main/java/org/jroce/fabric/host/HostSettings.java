package org.jroce.fabric.host;

import java.util.Map;
import org.jroce.cc.DcqcnSettings;
import org.jspecify.annotations.Nullable;

/**
 * One simulated NIC.
 *
 * @param dcqcn null for no congestion control
 * @param pfcPriorities a bit for each
 * @param windowPackets 0 for no send window, as on an RNIC
 * @param receiveBps how fast the host takes frames from the NIC
 * @param weightsByPriority empty for strict priorities
 */
public record HostSettings(
        int pathMtuBytes,
        @Nullable DcqcnSettings dcqcn,
        int pfcPriorities,
        long stormNs,
        int timeoutCode,
        int retries,
        int windowPackets,
        double receiveBps,
        long receiveBufferBytes,
        Map<Integer, Integer> weightsByPriority) {}
