package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.queue.Status;

/** Takes the peer's requests strictly in PSN order, and decides what to answer. */
final class Responder {
    private final QueuePair qp;
    private final Probe probe;
    private final int rnrNak;
    private final InboundMessage message;
    private final Acknowledger acknowledger;

    private int expectedPsn;

    /** Messages completed, modulo 2^24. */
    private int msn;

    /** One NAK per gap: all that is in flight behind a lost packet arrives early, and one NAK brings it all again. */
    private boolean nakSent;

    Responder(QueuePair qp, Connection connection, Outbound outbound) {
        this.qp = qp;
        this.probe = qp.probe();
        this.rnrNak = Syndrome.rnrNak(connection.rnrTimerCode());
        this.message = new InboundMessage(qp, connection.pathMtuBytes());
        this.acknowledger = new Acknowledger(qp.nic().scheduler(), outbound, probe);
        this.expectedPsn = connection.expectedPsn();
    }

    void onRequest(Packet packet) {
        int ahead = Psn.distance(expectedPsn, packet.psn());
        if (ahead == 0) {
            onExpected(packet);
        } else if (ahead > 0) {
            onEarly();
        } else {
            onDuplicate();
        }
    }

    private void onExpected(Packet packet) {
        Verdict verdict = message.accept(packet);
        if (verdict == Verdict.NO_RECEIVE_REQUEST) {
            probe.dropped(verdict.counter());
            nak(rnrNak, verdict.reason);
        } else if (verdict != Verdict.ACCEPTED) {
            probe.dropped(verdict.counter());
            nak(verdict.syndrome, verdict.reason);
            message.finish(verdict.receiveStatus);
            qp.toError("refused the peer's request, because " + verdict.reason + " (" + packet + ")");
        } else {
            expectedPsn = Psn.next(expectedPsn);
            nakSent = false;
            if (packet.opcode().position().endsMessage()) {
                msn = Psn.next(msn);
            }
            if (packet.bth().ackRequest()) {
                acknowledger.ack(packet.psn(), msn);
            }
        }
    }

    private void onEarly() {
        probe.dropped(Counter.OUT_OF_SEQUENCE);
        if (!nakSent) {
            nak(Syndrome.NAK_SEQUENCE_ERROR, "a later packet came first");
        }
    }

    /** It is not executed again. It came because our ACK was lost, so say how far we have got. */
    private void onDuplicate() {
        probe.dropped(Counter.DUPLICATE_REQUEST);
        acknowledger.ack(Psn.previous(expectedPsn), msn);
    }

    private void nak(int syndrome, String reason) {
        nakSent = true;
        probe.refused(syndrome, expectedPsn, reason);
        acknowledger.nak(syndrome, expectedPsn, msn);
    }

    void flush() {
        message.finish(Status.FLUSHED);
    }

    @Override
    public String toString() {
        return "responder: expected PSN " + expectedPsn + ", MSN " + msn + (nakSent ? ", NAK sent" : "");
    }
}
