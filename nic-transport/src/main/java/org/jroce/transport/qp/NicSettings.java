package org.jroce.transport.qp;

import java.util.Map;
import org.jroce.cc.DcqcnSettings;
import org.jspecify.annotations.Nullable;

/**
 * What is the same for all of a device's QPs.
 *
 * @param dcqcn null for no congestion control
 * @param lineRateBps the rate that DCQCN starts from and recovers to
 * @param paceToLineRate whether to hold the port to that rate, because its link will not
 * @param pacerSlackNs how late the engine may run and still make up for it
 * @param windowPackets the most packets in flight to one peer; 0 for no bound
 * @param turnPackets how many packets one QP sends before the next one's turn
 * @param weightsByPriority empty for strict priorities
 */
public record NicSettings(
        @Nullable DcqcnSettings dcqcn,
        double lineRateBps,
        boolean paceToLineRate,
        long pacerSlackNs,
        int windowPackets,
        int turnPackets,
        Map<Integer, Integer> weightsByPriority) {}
