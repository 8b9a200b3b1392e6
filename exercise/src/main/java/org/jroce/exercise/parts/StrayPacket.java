package org.jroce.exercise.parts;

import static java.util.Objects.requireNonNull;

import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.exercise.TestBench;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Transmitter;

/** Makes B send what a network can deliver at any time: an old answer, one for another connection, or a late CNP. */
final class StrayPacket extends PacketSource {
    private final Peer peer;
    private final Opcode opcode;
    private final int psn;
    private final int syndrome;
    private boolean isSent;

    private StrayPacket(QpContext qp, Opcode opcode, int psn, int syndrome) {
        super(
                qp.nic().scheduler(),
                Lane.CONTROL,
                qp.nic().scheduler().queueOf(requireNonNull(qp.peer()).envelope()));
        this.peer = requireNonNull(qp.peer());
        this.opcode = opcode;
        this.psn = psn;
        this.syndrome = syndrome;
    }

    /** @param relativePsn counted from A's first */
    static void answer(TestBench bench, int syndrome, int relativePsn) {
        int psn = Psn.add(bench.setup.firstPsn, relativePsn);
        new StrayPacket(TestBench.contextOf(bench.room().b), Opcode.RC_ACKNOWLEDGE, psn, syndrome).wake();
    }

    static void cnp(TestBench bench) {
        new StrayPacket(TestBench.contextOf(bench.room().b), Opcode.CNP, 0, 0).wake();
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        if (isSent) {
            return false;
        }
        isSent = true;
        Packet packet = peer.begin(transmitter, opcode, psn, 0);
        if (opcode.has(Extension.AETH)) {
            packet.aeth().write(syndrome, 0);
        }
        peer.sender().sendAck(transmitter, nowNs);
        return true;
    }
}
