package org.jroce.transport.rc;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Transmitter;

/**
 * Sends the responder's ACKs and NAKs. ACKs are cumulative, so of those decided on while one batch of frames was
 * received, only the furthest leaves: an ACK costs the kernel as much as any other frame. IBA 9.7.5.1.2 allows this
 * coalescing.
 */
final class Acknowledger extends PacketSource {
    private final Peer peer;
    private final Probe probe;
    private final Opcode opcode;
    private final ResponderResources resources;
    private final Answer nak = new Answer();
    private final Answer ack = new Answer();

    Acknowledger(QpContext qp, Peer peer, ResponderResources resources) {
        super(qp.nic().scheduler(), Lane.CONTROL, qp.nic().scheduler().queueOf(peer.envelope()));
        this.peer = peer;
        this.probe = qp.probe();
        this.opcode = Opcode.of(qp.service(), Operation.ACK, Position.ONLY);
        this.resources = resources;
    }

    /** A NAK that is already due still goes: the packets that caused it were dropped, and must come again. */
    void ack(long sequence, int msn) {
        if (!ack.due || sequence > ack.sequence) {
            ack.set(Syndrome.ACK, sequence, msn);
            wake();
        }
    }

    /** A NAK acknowledges all that came before it, so it replaces an ACK that is due. */
    void nak(int syndrome, long sequence, int msn) {
        dropAck();
        nak.set(syndrome, sequence, msn);
        wake();
    }

    void dropAck() {
        ack.due = false;
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        Answer answer = nak.due ? nak : ack;
        // If it overtook an earlier READ's response, the requester would take that response for lost (IBA C9-101).
        if (!answer.due || resources.isResponseDueBefore(answer.sequence)) {
            return false;
        }
        answer.due = false;
        peer.begin(transmitter, opcode, Psn.of(answer.sequence), 0).aeth().write(answer.syndrome, answer.msn);
        peer.sender().sendAck(transmitter, nowNs);
        probe.count(Syndrome.isAck(answer.syndrome) ? Counter.TX_ACKS : Counter.TX_NAKS);
        return true;
    }

    private static final class Answer {
        boolean due;
        int syndrome;
        long sequence;
        int msn;

        void set(int syndrome, long sequence, int msn) {
            this.due = true;
            this.syndrome = syndrome;
            this.sequence = sequence;
            this.msn = msn;
        }
    }
}
