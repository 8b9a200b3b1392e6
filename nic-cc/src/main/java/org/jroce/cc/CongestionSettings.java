package org.jroce.cc;

import org.jroce.cc.api.Signal;
import org.jroce.core.wire.Service;
import org.jspecify.annotations.Nullable;

/**
 * A NIC's congestion control.
 *
 * @param withAcks the algorithm of RC and XRC
 * @param withoutAcks that of UC and UD, where only CNPs come back
 * @param cnps null to send none
 */
public record CongestionSettings(
        Algorithm withAcks, Algorithm withoutAcks, @Nullable CnpSettings cnps) {
    public static final CongestionSettings NONE = new CongestionSettings(Algorithm.NONE, Algorithm.NONE, null);

    public static CongestionSettings of(DcqcnSettings dcqcn) {
        return of(Algorithm.dcqcn(dcqcn), dcqcn);
    }

    /** DCQCN takes the place of an algorithm that needs ACKs, on the QPs that have none. */
    public static CongestionSettings of(Algorithm algorithm, DcqcnSettings dcqcn) {
        return algorithm.equals(Algorithm.NONE)
                ? NONE
                : new CongestionSettings(
                        algorithm, algorithm.uses(Signal.ACK) ? Algorithm.dcqcn(dcqcn) : algorithm, dcqcn.cnps());
    }

    public Algorithm algorithmFor(Service service) {
        return service.isReliable() ? withAcks : withoutAcks;
    }
}
