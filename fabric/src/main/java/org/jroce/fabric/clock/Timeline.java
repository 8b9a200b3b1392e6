package org.jroce.fabric.clock;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.core.units.Time;

/**
 * The clocks of a network, one for each host and switch.
 *
 * <p>A large network has several partitions, which run side by side for one window of time after another. A window is
 * no longer than the shortest cable between two partitions, so nothing that is sent in a window arrives in it. What one
 * partition has for another is handed over between the windows, in a fixed order. The result is therefore the same for
 * any number of threads.
 */
public final class Timeline implements AutoCloseable {
    /** No clock is ever further ahead of another. */
    public static final long MAX_LEAD_NS = 2 * Time.MICROSECOND_NS;

    private final EventQueue common = new EventQueue();
    private final List<Partition> partitions;
    private final long windowPs;
    private final int apart;
    private final Workers workers;
    private final List<EventQueue> clocks = new ArrayList<>();

    /** The next time at which all the clocks will be equal. */
    private long nextSyncPs;

    private long endPs = Time.NEVER;

    /**
     * @param windowNs counts only if there are several partitions
     * @param apart how many partitions, from the first on, reach each other only through the rest
     */
    public Timeline(int partitionCount, long windowNs, int apart) {
        this.apart = apart;
        this.partitions = Stream.generate(Partition::new).limit(partitionCount).toList();
        this.windowPs = EventQueue.toPs(Math.min(windowNs, MAX_LEAD_NS / 2));
        this.workers = new Workers(partitions);
    }

    /** The clock for events that concern several nodes. All clocks equal it during its events, and between runs. */
    public EventQueue common() {
        return common;
    }

    public EventQueue addClock(int partition, long shortestDelayNs) {
        EventQueue clock = partitions.get(partition).addClock(EventQueue.toPs(Math.min(shortestDelayNs, MAX_LEAD_NS)));
        clocks.add(clock);
        return clock;
    }

    /** The caller's thread is one of them. The others run until the timeline is closed. */
    public void useThreads(int count) {
        workers.start(count);
    }

    /** Returns true if all clocks have reached the time or the run has ended, and false if the turns ran out first. */
    public boolean runUntil(long untilPs, int maxTurns) {
        long taken = 0;
        do {
            nextSyncPs = Math.min(Math.min(untilPs, endPs), common.nextPs());
            for (long firstPs = firstTurnPs(); firstPs <= nextSyncPs; firstPs = firstTurnPs()) {
                if (taken >= maxTurns) {
                    return false;
                }
                taken += partitions.size() == 1
                        ? partitions.get(0).run(nextSyncPs, (int) (maxTurns - taken))
                        : runWindows(firstPs);
            }
            partitions.forEach(partition -> partition.turns.runUntil(nextSyncPs));
            clocks.forEach(EventQueue::catchUp);
            common.runUntil(nextSyncPs);
        } while (nextSyncPs < Math.min(untilPs, endPs));
        return true;
    }

    private long firstTurnPs() {
        long firstPs = Time.NEVER;
        for (Partition partition : partitions) {
            firstPs = Math.min(firstPs, partition.turns.nextPs());
        }
        return firstPs;
    }

    /**
     * Partitions that are two cables apart can run two windows at a time, once the rest have run the first. Their state
     * then comes into the cache half as often.
     */
    private int runWindows(long startPs) {
        long firstPs = Math.min(startPs + windowPs, nextSyncPs);
        long secondPs = Math.min(firstPs + windowPs, nextSyncPs);
        int taken = run(apart, partitions.size(), firstPs);
        return apart == 0 ? taken : taken + run(0, apart, secondPs) + run(apart, partitions.size(), secondPs);
    }

    private int run(int from, int to, long limitPs) {
        int taken = workers.run(from, to, partition -> partition.runBesideOthers(limitPs));
        partitions.subList(from, to).forEach(Partition::runPostponed);
        workers.run(0, partitions.size(), Partition::takeMail);
        return taken;
    }

    /** Ends the run at the next time when all the clocks can be equal. The caller must run exclusively. */
    public void end() {
        Partition first = partitions.get(0);
        endPs = Math.min(endPs, Math.min(nextSyncPs, first.turns.nowPs() + EventQueue.toPs(MAX_LEAD_NS)));
        nextSyncPs = endPs;
        first.stopAt(endPs);
    }

    public boolean hasEnded() {
        return common.nowPs() >= endPs;
    }

    @Override
    public void close() {
        workers.close();
    }
}
