package org.jroce.transport.delivery;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Transmitter;

/**
 * Lets the packets of one connection go. This one is for standard RoCE, which keeps no account of them.
 *
 * <pre>
 * Sender                    CNPs only
 * +- AckTimingSender        times the standard ACKs of any peer
 * +- NumberingSender        numbers each packet in a JETH, and reads jroce's feedback
 *    +- SelectiveSender     also sends again what is lost
 * </pre>
 */
public class Sender {
    final RateLimiter limiter;
    final Probe probe;

    public Sender(RateLimiter limiter, Probe probe) {
        this.limiter = limiter;
        this.probe = probe;
    }

    /** If not, the limiter's sources are woken when that may have changed. */
    public boolean allowsRequest(long nowNs) {
        return allowsResponse(nowNs);
    }

    /** The same for the response to a READ or an atomic. */
    public boolean allowsResponse(long nowNs) {
        return limiter.allowsSending(0, nowNs);
    }

    /** Sends the request or response that was begun. Only its lengths may be read afterwards. */
    public Packet sendData(Transmitter transmitter, long nowNs) {
        Packet sent = transmitter.send(probe);
        limiter.onSent(sent, nowNs);
        return sent;
    }

    /** Sends the ACK or NAK that was begun. */
    public void sendAck(Transmitter transmitter, long nowNs) {
        transmitter.send(probe);
    }

    /** Whether each request packet should ask for an ACK. */
    public boolean wantsAcks() {
        return false;
    }

    /** The requester has learnt that all before this PSN have arrived. */
    public void onAcknowledged(int psn, long nowNs) {}

    /** The requester has used a retry. It sends its unacknowledged packets again, unless those are being repaired. */
    public void onRetry(Counter cause, long nowNs) {}

    /** Whether a packet that first left by then is still missing, and will be sent again without the requester. */
    public boolean isRepairingSince(long timeNs) {
        return false;
    }

    public void onPeerHeard(long nowNs) {}

    /** Since when it has waited in vain for feedback; {@link Time#NEVER} if it awaits none. */
    public long unansweredSinceNs() {
        return Time.NEVER;
    }

    public void stop() {}
}
