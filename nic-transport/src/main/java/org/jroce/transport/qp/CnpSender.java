package org.jroce.transport.qp;

import java.util.Objects;
import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.NotificationPoint;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Scheduler;
import org.jroce.transport.schedule.Timer;
import org.jroce.transport.schedule.Transmitter;

/** Turns signs of congestion on a QP's arriving data into CNPs, as often as its notification point allows. */
final class CnpSender extends PacketSource {
    /** As on ConnectX. A CNP needs no path of its own, since its order does not matter. */
    private static final int UDP_SOURCE_PORT = 0;

    private final Nic nic;
    private final Probe probe;
    private final Envelope envelope;
    private final int remoteQpn;
    private final NotificationPoint notificationPoint;
    private final boolean backlogCnp;
    private final Timer intervalTimer;
    private boolean enabled;

    CnpSender(Nic nic, QpConnection connection, Probe probe) {
        this(nic, connection, probe, Objects.requireNonNullElse(nic.settings().dcqcn(), DcqcnSettings.DEFAULT));
    }

    private CnpSender(Nic nic, QpConnection connection, Probe probe, DcqcnSettings settings) {
        this(nic, connection, probe, settings, envelopeFor(connection.route(), settings));
    }

    private CnpSender(Nic nic, QpConnection connection, Probe probe, DcqcnSettings settings, Envelope envelope) {
        super(nic.scheduler(), Lane.CONTROL, Scheduler.queueOf(envelope));
        this.nic = nic;
        this.probe = probe;
        this.envelope = envelope;
        this.remoteQpn = connection.remoteQpn();
        this.notificationPoint = new NotificationPoint(settings);
        this.intervalTimer = new Timer(nic.timers(), this::wake);
        this.enabled = nic.settings().dcqcn() != null && connection.route().framing() != Framing.ROCE_V1;
        this.backlogCnp = enabled && settings.backlogCnp();
    }

    private static Envelope envelopeFor(Route route, DcqcnSettings settings) {
        int trafficClass = TrafficClass.of(settings.cnpDscp(), TrafficClass.ECT_0);
        return new Envelope(route.withVlanPriority(TrafficClass.priority(trafficClass)), trafficClass, UDP_SOURCE_PORT);
    }

    /**
     * Called before any PSN check: a packet that is dropped as out of sequence or duplicate crossed the same queues. A
     * packet marked CE is answered by a CNP, and one CNP may stand for several marks (IBA CA17-44).
     */
    void onData(Packet packet) {
        if (packet.isCongestionMarked()) {
            probe.congested(Counter.NP_ECN_MARKED_ROCE_PACKETS);
            onMark();
        } else if (backlogCnp && nic.isBacklogged()) {
            // Our receive ring is the last queue on the path, and no switch marks it for us.
            probe.congested(Counter.NP_BACKLOG_MARKED_PACKETS);
            onMark();
        }
    }

    private void onMark() {
        notificationPoint.onMark();
        if (!intervalTimer.isArmed()) {
            wake();
        }
    }

    void stop() {
        enabled = false;
        intervalTimer.cancel();
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        long dueNs = notificationPoint.cnpDueNs();
        if (!enabled || dueNs == Time.NEVER) {
            return false;
        }
        if (dueNs > nowNs) {
            intervalTimer.arm(dueNs);
            return false;
        }
        transmitter.begin(envelope, Opcode.CNP, remoteQpn, 0, 0);
        transmitter.send(probe);
        probe.count(Counter.NP_CNP_SENT);
        notificationPoint.onCnpSent(nowNs);
        return true;
    }
}
