package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Scheduler;
import org.jroce.transport.schedule.Transmitter;

/**
 * Sends the responder's ACKs and NAKs. ACKs are cumulative, so of those decided on while one batch of frames was
 * received, only the last leaves: an ACK costs the kernel as much as any other frame.
 */
final class Acknowledger extends PacketSource {
    private final Outbound outbound;
    private final Probe probe;
    private final Answer nak = new Answer();
    private final Answer ack = new Answer();

    Acknowledger(Scheduler scheduler, Outbound outbound, Probe probe) {
        super(scheduler, Lane.CONTROL, outbound.priority());
        this.outbound = outbound;
        this.probe = probe;
    }

    /** A NAK that is already due still goes first: the packets that caused it were dropped, and must come again. */
    void ack(int psn, int msn) {
        ack.set(Syndrome.ACK, psn, msn);
        wake();
    }

    /** A NAK acknowledges all that came before it, so it replaces an ACK that is due. */
    void nak(int syndrome, int psn, int msn) {
        ack.due = false;
        nak.set(syndrome, psn, msn);
        wake();
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        Answer answer = nak.due ? nak : ack;
        if (!answer.due) {
            return false;
        }
        answer.due = false;
        outbound.begin(transmitter, Opcode.RC_ACKNOWLEDGE, answer.psn, 0).aeth().write(answer.syndrome, answer.msn);
        transmitter.send(probe);
        probe.count(Syndrome.isAck(answer.syndrome) ? Counter.TX_ACKS : Counter.TX_NAKS);
        return true;
    }

    private static final class Answer {
        boolean due;
        int syndrome;
        int psn;
        int msn;

        void set(int syndrome, int psn, int msn) {
            this.due = true;
            this.syndrome = syndrome;
            this.psn = psn;
            this.msn = msn;
        }
    }
}
