package org.jroce.transport.qp;

import java.util.random.RandomGenerator;
import org.agrona.concurrent.NanoClock;
import org.jroce.cc.CnpSettings;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.TrafficClass;
import org.jroce.transport.delivery.FrameCopies;
import org.jroce.transport.memory.RegionTable;
import org.jroce.transport.queue.Handles;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Scheduler;
import org.jroce.transport.schedule.SendWindows;
import org.jroce.transport.schedule.Timers;

/** What the QPs of one device share. */
public final class Nic {
    private final NicSettings settings;
    private final Link link;
    private final NanoClock clock;
    private final Probe probe;
    private final RegionTable regions;
    private final Scheduler scheduler;
    private final Timers timers = new Timers();
    private final Handles<AddressVector> addressVectors = new Handles<>();
    private final SendWindows windows;
    private final FrameCopies frameCopies;
    private boolean isPortUp = true;
    private boolean hasCqOverrun;

    public Nic(NicSettings settings, Link link, NanoClock clock, Probe probe, RandomGenerator random) {
        this.clock = clock;
        this.settings = settings;
        this.link = link;
        this.probe = probe;
        this.windows = new SendWindows(settings.windowPackets(), settings.turnPackets(), timers);
        this.frameCopies = new FrameCopies(link.carriesPayload());
        this.regions = new RegionTable(random);
        this.scheduler = new Scheduler(settings.turnPackets(), settings.dscpMap(), settings.weightsByPriority());
    }

    public NicSettings settings() {
        return settings;
    }

    public NanoClock clock() {
        return clock;
    }

    public Probe probe() {
        return probe;
    }

    public RegionTable regions() {
        return regions;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Timers timers() {
        return timers;
    }

    /** The device's counters, with the link's losses brought up to date. */
    public Counters counters() {
        link.collectLosses(probe.counters());
        return probe.counters();
    }

    public boolean isPortUp() {
        return isPortUp;
    }

    /** QPs live through a port's time down, if their retries last. */
    public void onPortState(boolean isUp) {
        if (isPortUp && !isUp) {
            probe.count(Counter.LINK_DOWNED);
        }
        isPortUp = isUp;
    }

    void onCqOverrun() {
        hasCqOverrun = true;
    }

    /** Whether a completion has been lost since the last call. */
    public boolean takeCqOverrun() {
        boolean happened = hasCqOverrun;
        hasCqOverrun = false;
        return happened;
    }

    /**
     * Whether a packet of data met congestion. Our receive ring is the last queue on its path, and no switch marks
     * that.
     */
    public boolean showsCongestion(Packet packet, Probe qpProbe) {
        CnpSettings cnps = settings.congestion().cnps();
        if (packet.isCongestionMarked()) {
            qpProbe.congested(Counter.NP_ECN_MARKED_ROCE_PACKETS);
        } else if (cnps != null && cnps.marksBacklog() && packet.framing().hasUdp() && link.isBacklogged()) {
            qpProbe.congested(Counter.NP_BACKLOG_MARKED_PACKETS);
        } else {
            return false;
        }
        return true;
    }

    /**
     * Switches mark only ECN-capable IP packets, so a QP that heeds marks sends ECT whatever the application asked for.
     */
    public int trafficClassOf(Service service, Route route, int askedClass) {
        boolean heedsMarks = settings.congestion().algorithmFor(service).usesEcn()
                || (service.isReliable() && settings.extension().sprayPorts() > 1);
        return heedsMarks && route.framing().hasUdp()
                ? TrafficClass.of(TrafficClass.dscp(askedClass), TrafficClass.ECT_0)
                : askedClass;
    }

    public RateLimiter newRateLimiter(Service service, int pathMtuBytes, Probe qpProbe) {
        return new RateLimiter(
                settings.congestion().algorithmFor(service),
                settings.pathFigures(pathMtuBytes),
                settings.pacerSlackNs(),
                timers,
                qpProbe);
    }

    FrameCopies frameCopies() {
        return frameCopies;
    }

    public SendWindows windows() {
        return windows;
    }

    public Handles<AddressVector> addressVectors() {
        return addressVectors;
    }
}
