package org.jroce.transport.qp;

import java.util.random.RandomGenerator;
import org.agrona.concurrent.NanoClock;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.observe.Probe;
import org.jroce.transport.memory.RegionTable;
import org.jroce.transport.queue.Handles;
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
    private boolean isPortUp = true;
    private boolean hasCqOverrun;

    public Nic(NicSettings settings, Link link, NanoClock clock, Probe probe, RandomGenerator random) {
        this.clock = clock;
        this.settings = settings;
        this.link = link;
        this.probe = probe;
        this.windows = new SendWindows(settings.windowPackets(), settings.turnPackets(), timers);
        this.regions = new RegionTable(random);
        this.scheduler = new Scheduler(settings.turnPackets(), settings.weightsByPriority());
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

    boolean isBacklogged() {
        return link.isBacklogged();
    }

    public SendWindows windows() {
        return windows;
    }

    public Handles<AddressVector> addressVectors() {
        return addressVectors;
    }
}
