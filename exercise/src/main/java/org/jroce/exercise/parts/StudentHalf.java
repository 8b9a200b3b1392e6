package org.jroce.exercise.parts;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Packet;
import org.jroce.exercise.TestBench;
import org.jroce.learn.room.Side;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.schedule.PacketSource;

/**
 * A requester or a responder that a student's class drives. It is a packet source of the engine like the usual half,
 * with the same QP, queues, timers and memory.
 */
abstract class StudentHalf extends PacketSource {
    final TestBench bench;
    final QpContext qp;
    final Peer peer;

    StudentHalf(TestBench bench, Side side, Lane lane) {
        this(bench, TestBench.contextOf(side), lane);
    }

    private StudentHalf(TestBench bench, QpContext qp, Lane lane) {
        super(
                qp.nic().scheduler(),
                lane,
                qp.nic().scheduler().queueOf(requireNonNull(qp.peer()).envelope()));
        this.bench = bench;
        this.qp = qp;
        this.peer = requireNonNull(qp.peer());
        // The usual requester never sees the requests of a queue that is held.
        qp.sendQueue().holdFrom(0);
    }

    /** Opens the bench, with a half in A's QP or in B's. */
    static <T extends StudentHalf> T install(TestBench bench, boolean isRequester, Function<TestBench, T> constructor) {
        AtomicReference<T> half = new AtomicReference<>();
        UnaryOperator<Link> diverting = port -> new DivertingLink(port, () -> requireNonNull(half.get())::admit);
        if (isRequester) {
            bench.setup.linkOfA = diverting;
        } else {
            bench.setup.linkOfB = diverting;
        }
        bench.open();
        T made = constructor.apply(bench);
        half.set(made);
        return made;
    }

    final void admit(Packet packet) {
        if (qp.state() != QpState.ERROR && peer.admit(packet, nowNs())) {
            onPacket(packet);
        }
    }

    abstract void onPacket(Packet packet);

    final long nowNs() {
        return bench.room().nowNs();
    }
}
