package org.jroce.transport.qp;

import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counters;
import org.jroce.core.observe.Probe;
import org.jroce.transport.memory.RegionTable;
import org.jroce.transport.schedule.Scheduler;
import org.jroce.transport.schedule.SendWindow;
import org.jroce.transport.schedule.Timers;

/** What the QPs of one device share. */
public final class Nic {
    private final NicSettings settings;
    private final Link link;
    private final Probe probe;
    private final RegionTable regions;
    private final Scheduler scheduler;
    private final Timers timers = new Timers();
    private final Map<Gid, SendWindow> windows = new HashMap<>();

    public Nic(NicSettings settings, Link link, Probe probe, RandomGenerator random) {
        this.settings = settings;
        this.link = link;
        this.probe = probe;
        this.regions = new RegionTable(random);
        this.scheduler = new Scheduler(settings.turnPackets());
    }

    public NicSettings settings() {
        return settings;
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

    boolean isBacklogged() {
        return link.isBacklogged();
    }

    SendWindow windowTo(Gid peer) {
        return settings.windowPackets() == 0
                ? new SendWindow(SendWindow.MAX_PACKETS, settings.turnPackets())
                : windows.computeIfAbsent(
                        peer, gid -> new SendWindow(settings.windowPackets(), settings.turnPackets()));
    }
}
