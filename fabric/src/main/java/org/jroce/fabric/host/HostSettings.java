package org.jroce.fabric.host;

import java.util.Map;
import org.jroce.cc.Algorithm;
import org.jroce.cc.CongestionSettings;
import org.jroce.cc.DcqcnSettings;
import org.jroce.core.wire.DscpMap;
import org.jroce.transport.delivery.ExtensionSettings;
import org.jroce.transport.qp.NicSettings;

/**
 * One simulated NIC.
 *
 * @param dcqcn its parameters, which also say how CNPs are sent under another algorithm
 * @param baseRttNs 0 if nothing on this NIC depends on it
 * @param pfcPriorities a bit for each
 * @param windowPackets 0 for no send window, as on an RNIC
 * @param receiveBps how fast the host takes frames from the NIC
 * @param weightsByPriority empty for strict priorities; a weight of 0 makes one priority strict
 */
public record HostSettings(
        int pathMtuBytes,
        Algorithm algorithm,
        DcqcnSettings dcqcn,
        ExtensionSettings extension,
        long baseRttNs,
        int pfcPriorities,
        long stormNs,
        int timeoutCode,
        int retries,
        int windowPackets,
        double receiveBps,
        long receiveBufferBytes,
        DscpMap dscpMap,
        Map<Integer, Integer> weightsByPriority) {
    public CongestionSettings congestion() {
        return CongestionSettings.of(algorithm, dcqcn);
    }

    /** How much longer than a standard packet its packets may be. */
    public int longestJethBytes() {
        return NicSettings.longestJethBytes(congestion(), extension);
    }
}
