package org.jroce.transport.cm;

import java.util.ArrayDeque;
import org.jroce.core.cm.Mad;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Scheduler;
import org.jroce.transport.schedule.Transmitter;

/** The sending side of QP 1. Nothing here is acknowledged, so the messages' senders see to lost ones themselves. */
final class ManagementQp extends PacketSource {
    private static final int MAX_WAITING = 4096;

    private final Probe probe;
    private final ArrayDeque<Outgoing> waiting = new ArrayDeque<>();
    private int nextPsn;

    private record Outgoing(Envelope envelope, Mad mad) {}

    ManagementQp(Scheduler scheduler, Probe probe) {
        super(scheduler, Lane.CONTROL, 0);
        this.probe = probe;
    }

    void send(Route route, int trafficClass, Mad mad) {
        if (waiting.size() == MAX_WAITING) {
            probe.dropped(Counter.CM_OVERFLOW);
            return;
        }
        waiting.addLast(new Outgoing(new Envelope(route, trafficClass, route.udpSourcePort(Mad.QPN, Mad.QPN)), mad));
        wake();
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        if (waiting.isEmpty() || movesTo(waiting.getFirst().envelope.priority())) {
            return false;
        }
        Outgoing next = waiting.removeFirst();
        Packet packet = transmitter.begin(next.envelope, Opcode.UD_SEND_ONLY, Mad.QPN, nextPsn, Mad.LENGTH);
        packet.deth().write(Mad.QKEY, Mad.QPN);
        packet.frame().bytes().putBytes(packet.payloadOffset(), next.mad.toBytes());
        transmitter.send(probe);
        probe.managed(Counter.CM_TX_MESSAGES, next.mad.message());
        nextPsn = Psn.next(nextPsn);
        return true;
    }
}
