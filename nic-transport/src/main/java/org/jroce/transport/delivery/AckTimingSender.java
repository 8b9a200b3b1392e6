package org.jroce.transport.delivery;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Transmitter;

/**
 * Gives a controller what the standard ACKs of any peer can tell: arrivals, round-trip times and losses. Nothing
 * acknowledges a READ response, so only the rate holds those back, and not the window.
 */
public final class AckTimingSender extends Sender {
    private final Flight flight = new Flight();
    private final AckReport report;

    /** How many of the next packets repeat one that went before. An ACK for such a packet may be the earlier one's. */
    private int repeatsDue;

    public AckTimingSender(RateLimiter limiter, Probe probe, long baseRttNs) {
        super(limiter, probe);
        this.report = new AckReport(baseRttNs);
    }

    @Override
    public boolean allowsRequest(long nowNs) {
        return limiter.allowsSending(flight.bytes, nowNs);
    }

    @Override
    public boolean wantsAcks() {
        return true;
    }

    @Override
    public Packet sendData(Transmitter transmitter, long nowNs) {
        Packet packet = transmitter.packet();
        if (!packet.opcode().operation().isResponse()) {
            SentPacket sent = flight.add();
            sent.psn = packet.psn();
            sent.bytes = packet.frame().lineBytes();
            sent.sentNs = nowNs;
            sent.attempt = repeatsDue > 0 ? 1 : 0;
            repeatsDue -= sent.attempt;
            flight.bytes += sent.bytes;
        }
        return super.sendData(transmitter, nowNs);
    }

    @Override
    public void onAcknowledged(int psn, long nowNs) {
        report.bytes = 0;
        while (!flight.isEmpty() && Psn.isBefore(flight.oldest().psn, psn)) {
            SentPacket sent = flight.removeOldest();
            report.bytes += sent.bytes;
            if (sent.attempt == 0) {
                report.time(sent, nowNs);
            }
        }
        if (report.bytes > 0) {
            flight.bytes -= report.bytes;
            report.inFlightBytes = flight.bytes;
            limiter.onAck(report, nowNs);
            limiter.wakeSources();
        }
    }

    @Override
    public void onRetry(Counter cause, long nowNs) {
        repeatsDue += flight.size();
        flight.clear();
        if (cause != Counter.RNR_NAK_RETRY_ERR && cause != Counter.PORT_HELD_TIMEOUT_ERR) {
            limiter.onLoss(cause == Counter.LOCAL_ACK_TIMEOUT_ERR, nowNs);
        }
    }
}
