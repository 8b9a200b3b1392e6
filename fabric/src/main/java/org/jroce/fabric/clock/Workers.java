package org.jroce.fabric.clock;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jroce.core.units.Time;
import org.jspecify.annotations.Nullable;

/**
 * Threads that help their caller to run all partitions once. Each takes the next partition that nobody has, and the
 * caller waits only for those that were taken. A thread that gets no core therefore holds nobody up.
 */
final class Workers implements AutoCloseable {
    private static final int SPINS = 2000;
    private static final int YIELDS = 2000;
    private static final long SHORTEST_PARK_NS = 10 * Time.MICROSECOND_NS;

    private final List<Partition> partitions;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicInteger untaken = new AtomicInteger();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final AtomicInteger turns = new AtomicInteger();
    private final IdleStrategy callersIdling = idling();
    private volatile @Nullable Throwable failure;
    private volatile boolean isClosed;

    Workers(List<Partition> partitions) {
        this.partitions = partitions;
    }

    /** @param count the caller included */
    void start(int count) {
        while (threads.size() + 1 < Math.min(count, partitions.size())) {
            Thread thread = new Thread(this::help, "jroce-sim-" + (threads.size() + 1));
            thread.setDaemon(true);
            threads.add(thread);
            thread.start();
        }
    }

    /** Returns how many turns the nodes took. */
    int runAll() {
        unfinished.set(partitions.size());
        untaken.set(partitions.size());
        runUntaken();
        for (callersIdling.reset(); unfinished.get() > 0; ) {
            callersIdling.idle();
        }
        Throwable cause = failure;
        if (cause != null) {
            throw ExceptionUtils.asRuntimeException(cause);
        }
        return turns.getAndSet(0);
    }

    private void help() {
        IdleStrategy idling = idling();
        while (!isClosed) {
            idling.idle(runUntaken());
        }
    }

    private int runUntaken() {
        int count = 0;
        for (int left = untaken.get(); left > 0; left = untaken.get()) {
            if (untaken.compareAndSet(left, left - 1)) {
                run(partitions.get(partitions.size() - left));
                count++;
            }
        }
        return count;
    }

    private void run(Partition partition) {
        try {
            turns.addAndGet(partition.runBesideOthers());
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        unfinished.decrementAndGet();
    }

    /** A window may last only microseconds, which is less than it takes to wake a thread. */
    private static IdleStrategy idling() {
        return new BackoffIdleStrategy(SPINS, YIELDS, SHORTEST_PARK_NS, Time.MILLISECOND_NS);
    }

    @Override
    public void close() {
        isClosed = true;
    }
}
