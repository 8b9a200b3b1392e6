package org.jroce.transport.rc;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.qp.FailureCause;
import org.jroce.transport.qp.InboundMessage;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.qp.RequestTarget;
import org.jroce.transport.qp.Verdict;
import org.jroce.transport.queue.Status;

/** Takes the peer's requests strictly in PSN order, and decides what to answer. */
final class Responder {
    private final QpContext qp;
    private final Peer peer;
    private final Probe probe;
    private final InboundMessage message;
    private final ResponderResources resources;
    private final Acknowledger acknowledger;

    /** The expected PSN, as a count that never wraps. Its low 24 bits are what the wire carries. */
    private long expected;

    /** Messages completed, modulo 2^24. */
    private int msn;

    /**
     * One NAK per gap: every packet behind a lost one is out of sequence, and one NAK brings them all again (IBA
     * C9-114, C9-122).
     */
    private boolean nakSent;

    private boolean refusedRequest;

    /** The syndrome of an RNR NAK, which tells the requester how long to wait. */
    private int rnrNak;

    Responder(QpContext qp, Peer peer, ResponderPolicy policy) {
        this.qp = qp;
        this.peer = peer;
        this.probe = qp.probe();
        this.rnrNak = Syndrome.rnrNak(policy.rnrTimerCode());
        this.message = new InboundMessage(qp, peer.connection().pathMtuBytes());
        this.resources = new ResponderResources(qp, peer, this, policy);
        this.acknowledger = new Acknowledger(qp, peer, resources);
        this.expected = peer.connection().expectedPsn();
    }

    /** The PSN is compared with the expected one before any other check (IBA 9.7.4.1.2). */
    void onRequest(Packet packet) {
        int ahead = Psn.distance(Psn.of(expected), packet.psn());
        if (ahead == 0) {
            onExpected(packet);
        } else if (ahead > 0) {
            onOutOfSequence();
        } else {
            onDuplicate(packet, expected + ahead);
        }
    }

    /** Without a receive request, the answer is an RNR NAK with the refused PSN (IBA 9.7.5.2.8, C9-113). */
    private void onExpected(Packet packet) {
        Verdict verdict = checkAndExecute(packet);
        if (verdict == Verdict.ACCEPTED) {
            advance(packet);
        } else if (verdict == Verdict.NO_RECEIVE_REQUEST) {
            probe.dropped(verdict.counter());
            nak(rnrNak, expected, verdict.reason());
        } else {
            message.finish(verdict.receiveStatus());
            refuse(verdict, expected, packet.toString());
        }
    }

    /**
     * The specification's chain, after the PSN: opcode order, then permission, resources, length and key (see IBA
     * 9.7.4.1).
     */
    private Verdict checkAndExecute(Packet packet) {
        Verdict order = message.checkOpcodeOrder(packet.opcode());
        if (order != Verdict.ACCEPTED) {
            return order;
        }
        RequestTarget target = qp.targetOf(packet);
        if (target == null) {
            return Verdict.UNKNOWN_SRQ;
        }
        return packet.opcode().operation().isReadOrAtomic()
                ? resources.accept(packet, target.domain(), expected, Psn.next(msn))
                : message.accept(packet, target);
    }

    /** The MSN rises once for each new message (IBA C9-148), and AckReq must be answered (C9-116). */
    private void advance(Packet packet) {
        Opcode opcode = packet.opcode();
        boolean isReadOrAtomic = opcode.operation().isReadOrAtomic();
        probe.accepted(packet.psn());
        nakSent = false;
        if (opcode.position().endsMessage()) {
            msn = Psn.next(msn);
        }
        if (isReadOrAtomic) {
            acknowledger.dropAck(); // The response will acknowledge all that came before it.
        } else if (packet.bth().ackRequest()) {
            acknowledger.ack(expected, msn);
        }
        expected += isReadOrAtomic ? resources.psnsOf(packet) : 1;
    }

    /** A packet from beyond the expected PSN gets a sequence NAK, which names the expected PSN (IBA C9-121). */
    private void onOutOfSequence() {
        probe.dropped(Counter.OUT_OF_SEQUENCE);
        if (!nakSent) {
            nak(Syndrome.NAK_SEQUENCE_ERROR, expected, "a later packet came first");
        }
    }

    /**
     * A request comes again if our response was lost. A SEND or WRITE is not executed again, only acknowledged (IBA
     * C9-105).
     */
    private void onDuplicate(Packet packet, long sequence) {
        probe.dropped(Counter.DUPLICATE_REQUEST);
        if (packet.opcode().operation().isReadOrAtomic()) {
            resources.replay(packet, sequence);
        } else {
            // Say how far we have got, unless that would seem to acknowledge a READ whose data was lost too.
            acknowledger.ack(resources.hasAcceptedAfter(sequence) ? sequence : expected - 1, msn);
        }
    }

    /**
     * Ends the connection with a NAK, which leaves after the responses that are due before it (IBA C9-87, 9.9.3.1.3).
     */
    void refuse(Verdict verdict, long sequence, String request) {
        refusedRequest = true;
        probe.dropped(verdict.counter());
        resources.cancelFrom(sequence);
        nak(verdict.syndrome(), sequence, verdict.reason());
        qp.fail(
                FailureCause.of(verdict),
                "refused the peer's request, because " + verdict.reason() + " (" + request + ")");
    }

    /** For selective repeat: stores a Middle packet from beyond a gap in the WRITE that is arriving. */
    boolean placeEarly(Packet packet) {
        return message.placeEarly(packet, Psn.distance(Psn.of(expected), packet.psn()));
    }

    void changeRnrTimer(int code) {
        rnrNak = Syndrome.rnrNak(code);
    }

    void onResponseSent() {
        acknowledger.wake();
    }

    void stop(QpState next) {
        if (next == QpState.ERROR) {
            message.finish(Status.FLUSHED);
        }
        if (next == QpState.RESET || !refusedRequest) {
            resources.cancelFrom(Long.MIN_VALUE);
            acknowledger.wake();
            peer.stop();
        }
    }

    private void nak(int syndrome, long sequence, String reason) {
        nakSent = true;
        probe.refused(syndrome, Psn.of(sequence), reason);
        acknowledger.nak(syndrome, sequence, msn);
    }

    QpSnapshot.Receiving snapshot() {
        return message.snapshot(Psn.of(expected), new QpSnapshot.Acks(msn, nakSent));
    }
}
