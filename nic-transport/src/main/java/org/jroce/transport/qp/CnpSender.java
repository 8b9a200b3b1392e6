package org.jroce.transport.qp;

import java.util.Objects;
import org.jroce.cc.CnpSettings;
import org.jroce.cc.NotificationPoint;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Timer;
import org.jroce.transport.schedule.Transmitter;

/** Answers signs of congestion from one sender with CNPs, as often as its notification point allows. */
public final class CnpSender extends PacketSource {
    /** As on ConnectX. A CNP needs no path of its own, since its order does not matter. */
    private static final int UDP_SOURCE_PORT = 0;

    private static final CnpSettings OFF = new CnpSettings(0, 0, false);

    private final Probe probe;
    private final Envelope envelope;
    private final int remoteQpn;
    private final NotificationPoint notificationPoint;
    private final Timer intervalTimer;
    private boolean enabled;

    public CnpSender(Nic nic, Route route, int remoteQpn, Probe probe) {
        this(nic, envelopeFor(nic, route), remoteQpn, probe);
    }

    private CnpSender(Nic nic, Envelope envelope, int remoteQpn, Probe probe) {
        super(nic.scheduler(), Lane.CONTROL, nic.scheduler().queueOf(envelope));
        this.probe = probe;
        this.envelope = envelope;
        this.remoteQpn = remoteQpn;
        this.notificationPoint = new NotificationPoint(settingsOf(nic));
        this.intervalTimer = new Timer(nic.timers(), this::wake);
        this.enabled = nic.settings().congestion().cnps() != null;
    }

    private static CnpSettings settingsOf(Nic nic) {
        return Objects.requireNonNullElse(nic.settings().congestion().cnps(), OFF);
    }

    private static Envelope envelopeFor(Nic nic, Route route) {
        int dscp = settingsOf(nic).dscp();
        Route tagged = route.withVlanPriority(nic.settings().dscpMap().priorityOf(dscp));
        return new Envelope(tagged, TrafficClass.of(dscp, TrafficClass.ECT_0), UDP_SOURCE_PORT);
    }

    /** A packet marked CE is answered by a CNP, and one CNP may stand for several marks (IBA CA17-44). */
    public void onMark() {
        notificationPoint.onMark();
        if (enabled && !intervalTimer.isArmed()) {
            wake();
        }
    }

    public void stop() {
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
