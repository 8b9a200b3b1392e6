package org.jroce.perf.measure;

/** What one test has done in some time. Both directions count. */
public record Progress(long timeNs, long messages, long payloadBytes, long resends, long cnpsIn, long cnpsOut) {
    /** The bytes of UC can fall, when a message that was partly counted loses a packet. */
    public Progress since(Progress before) {
        return new Progress(
                timeNs - before.timeNs,
                messages - before.messages,
                Math.max(0, payloadBytes - before.payloadBytes),
                resends - before.resends,
                cnpsIn - before.cnpsIn,
                cnpsOut - before.cnpsOut);
    }

    public Progress at(long otherTimeNs) {
        return new Progress(otherTimeNs, messages, payloadBytes, resends, cnpsIn, cnpsOut);
    }

    public double gbps() {
        return 8.0 * payloadBytes / Math.max(1, timeNs);
    }
}
