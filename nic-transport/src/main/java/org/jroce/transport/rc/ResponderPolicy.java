package org.jroce.transport.rc;

import org.agrona.BitUtil;

/**
 * How an RC responder answers.
 *
 * @param rnrTimerCode the wait that its RNR NAKs ask for
 * @param responderResources how many READs and atomics it takes at once, and remembers for replay. The QP rounds it up
 *     to a power of two, because a Linux peer that was given the same number does so
 * @param resumeWithFirst whether a READ response that resumes in mid-message starts with First, or goes on with Middle
 */
public record ResponderPolicy(int rnrTimerCode, int responderResources, boolean resumeWithFirst) {

    /** The depth that a QP has if it is given this one. */
    public static int roundUp(int depth) {
        return depth == 0 ? 0 : BitUtil.findNextPositivePowerOfTwo(depth);
    }
}
