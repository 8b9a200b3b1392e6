package org.jroce.transport.cm;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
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

/** The sending side of QP 1. Nothing here is acknowledged, so each {@link CmId} resends its own lost messages. */
final class ManagementQp {
    private static final int MAX_WAITING = 4096;

    private final Scheduler scheduler;
    private final Probe probe;

    /** One for each of the scheduler's queues, so that a message for a paused priority holds up no other. */
    private final Map<Integer, MadSender> senders = new HashMap<>();

    private int nextPsn;

    private record Outgoing(Envelope envelope, Mad mad) {}

    ManagementQp(Scheduler scheduler, Probe probe) {
        this.scheduler = scheduler;
        this.probe = probe;
    }

    void send(Route route, int trafficClass, Mad mad) {
        Envelope envelope = new Envelope(route, trafficClass, route.udpSourcePort(Mad.QPN, Mad.QPN));
        MadSender sender = senders.computeIfAbsent(scheduler.queueOf(envelope), MadSender::new);
        if (sender.waiting.size() == MAX_WAITING) {
            probe.dropped(Counter.CM_OVERFLOW);
            return;
        }
        sender.waiting.addLast(new Outgoing(envelope, mad));
        sender.wake();
    }

    private final class MadSender extends PacketSource {
        private final ArrayDeque<Outgoing> waiting = new ArrayDeque<>();

        MadSender(int queue) {
            super(scheduler, Lane.CONTROL, queue);
        }

        @Override
        protected boolean transmit(Transmitter transmitter, long nowNs) {
            Outgoing next = waiting.pollFirst();
            if (next == null) {
                return false;
            }
            Packet packet = transmitter.begin(next.envelope, Opcode.UD_SEND_ONLY, Mad.QPN, nextPsn, Mad.LENGTH);
            packet.deth().write(Mad.QKEY, Mad.QPN);
            packet.frame().bytes().putBytes(packet.payloadOffset(), next.mad.toBytes());
            transmitter.send(probe);
            probe.managed(Counter.CM_TX_MESSAGES, next.mad.message());
            nextPsn = Psn.next(nextPsn);
            return true;
        }
    }
}
