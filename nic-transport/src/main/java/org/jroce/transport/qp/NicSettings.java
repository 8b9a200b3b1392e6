package org.jroce.transport.qp;

import java.util.Map;
import org.jroce.cc.CongestionSettings;
import org.jroce.cc.PathFigures;
import org.jroce.cc.api.Signal;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Udp;
import org.jroce.transport.delivery.ExtensionSettings;

/**
 * What is the same for all of a device's QPs.
 *
 * @param lineRateBps the rate that congestion control starts from and recovers to
 * @param baseRttNs the round-trip time of an idle path, from which windows and timeouts take their defaults
 * @param paceToLineRate whether to hold the port to the line rate, because its link will not
 * @param pacerSlackNs how late the engine may run and still make up for it
 * @param windowPackets the most packets in flight to one peer; 0 for no bound
 * @param turnPackets how many packets one QP sends before the next one's turn
 * @param weightsByPriority empty for strict priorities; a weight of 0 makes one priority strict
 */
public record NicSettings(
        CongestionSettings congestion,
        ExtensionSettings extension,
        double lineRateBps,
        long baseRttNs,
        boolean paceToLineRate,
        long pacerSlackNs,
        int windowPackets,
        int turnPackets,
        DscpMap dscpMap,
        Map<Integer, Integer> weightsByPriority) {
    /** Ethernet, IPv4, UDP, the BTH and the ICRC. */
    private static final int USUAL_OVERHEAD_BYTES =
            Ethernet.LENGTH + Ipv4.LENGTH + Udp.LENGTH + Bth.LENGTH + Icrc.LENGTH;

    /** What its RC connections ask their peers for, as flags of an {@link ExtensionOffer}. */
    public int wishes() {
        return (congestion.withAcks().uses(Signal.ACK) ? ExtensionOffer.FEEDBACK : 0)
                | (extension.isSelective() ? ExtensionOffer.SELECTIVE : 0);
    }

    /** How much longer than a standard packet such a NIC's may be. */
    public static int longestJethBytes(CongestionSettings congestion, ExtensionSettings extension) {
        if (congestion.withAcks().uses(Signal.TELEMETRY)) {
            return Jeth.MAX_LENGTH;
        }
        return congestion.withAcks().uses(Signal.ACK) || extension.isSelective() ? Jeth.FIXED_LENGTH : 0;
    }

    PathFigures pathFigures(int pathMtuBytes) {
        int frameBytes = USUAL_OVERHEAD_BYTES + (wishes() == 0 ? 0 : Jeth.FIXED_LENGTH) + pathMtuBytes;
        return new PathFigures(lineRateBps, baseRttNs, pathMtuBytes, Frame.lineBytesOf(frameBytes));
    }
}
