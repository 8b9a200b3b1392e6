package org.jroce.transport.rc;

import org.jroce.core.units.TimeoutCode;

/**
 * How long an RC requester waits, how often it tries again, and how far it runs ahead, in the specification's codes.
 *
 * @param timeoutCode the ACK timeout is 4.096 us times two to this power; 0 waits for ever
 * @param retries resends after a timeout or a sequence NAK, without progress in between
 * @param rnrRetries resends after an RNR NAK; 7 is without limit
 * @param initiatorDepth how many READs and atomics may await their response at once. The QP rounds it up to a power of
 *     two, as Linux's drivers do
 */
public record RequesterPolicy(int timeoutCode, int retries, int rnrRetries, int initiatorDepth) {
    public static final int RNR_FOR_EVER = 7;

    /** The formula is that of IBA C9-140. */
    public long timeoutNs() {
        return timeoutCode == 0 ? 0 : TimeoutCode.toNs(timeoutCode);
    }
}
