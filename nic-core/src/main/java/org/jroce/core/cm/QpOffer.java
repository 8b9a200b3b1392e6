package org.jroce.core.cm;

import java.util.Locale;

/**
 * What a REQ or REP says of its sender's QP.
 *
 * @param guid names the sender's device. With the QP number it shows when a connection has gone stale
 * @param startingPsn the first PSN that the sender expects to <em>receive</em>
 * @param responderResources how many READs and atomics it takes at once
 * @param initiatorDepth how many it may send at once
 * @param rnrRetries how often the <em>receiver</em> of this message should resend after an RNR NAK
 */
public record QpOffer(
        long guid,
        int qpn,
        int startingPsn,
        int responderResources,
        int initiatorDepth,
        int rnrRetries,
        boolean usesSrq) {
    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "QP 0x%06x expecting PSN %d, responder resources %d, initiator depth %d",
                qpn,
                startingPsn,
                responderResources,
                initiatorDepth);
    }
}
