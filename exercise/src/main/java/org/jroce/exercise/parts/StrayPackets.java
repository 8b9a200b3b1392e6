package org.jroce.exercise.parts;

import static java.util.Objects.requireNonNull;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Psn;
import org.jroce.exercise.TestBench;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Transmitter;

/** Makes B send what a network can deliver at any time: an old answer, one for another connection, or a late CNP. */
final class StrayPackets extends PacketSource {
    private final Peer peer;
    private final Consumer<Transmitter> build;
    private boolean isDue = true;

    private StrayPackets(QpContext qp, Peer peer, Consumer<Transmitter> build) {
        super(qp.nic().scheduler(), Lane.CONTROL, qp.nic().scheduler().queueOf(peer.envelope()));
        this.peer = peer;
        this.build = build;
    }

    /** @param relativePsn counted from A's first */
    static void answer(TestBench bench, int syndrome, int relativePsn) {
        int psn = Psn.add(bench.setup.firstPsn, relativePsn);
        send(
                bench,
                (peer, transmitter) -> peer.begin(transmitter, Opcode.RC_ACKNOWLEDGE, psn, 0)
                        .aeth()
                        .write(syndrome, 0));
    }

    static void cnp(TestBench bench) {
        send(bench, (peer, transmitter) -> peer.begin(transmitter, Opcode.CNP, 0, 0));
    }

    private static void send(TestBench bench, BiConsumer<Peer, Transmitter> build) {
        QpContext qp = TestBench.contextOf(bench.room().b);
        Peer peer = requireNonNull(qp.peer());
        new StrayPackets(qp, peer, transmitter -> build.accept(peer, transmitter)).wake();
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        if (!isDue) {
            return false;
        }
        isDue = false;
        build.accept(transmitter);
        peer.sender().sendAck(transmitter, nowNs);
        return true;
    }
}
