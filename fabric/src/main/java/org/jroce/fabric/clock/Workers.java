package org.jroce.fabric.clock;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jroce.core.units.Time;
import org.jspecify.annotations.Nullable;

/**
 * Threads that help their caller to run all partitions once. Each first runs its own share, whose state its core has in
 * its cache, and then whatever nobody has taken. The caller waits only for partitions that were taken, so a thread that
 * gets no core holds nobody up.
 */
final class Workers implements AutoCloseable {
    private static final int SPINS = 2000;
    private static final int YIELDS = 2000;
    private static final long SHORTEST_PARK_NS = 10 * Time.MICROSECOND_NS;

    private final List<Partition> partitions;

    /** For each partition, the last window for which a thread has taken it. */
    private final AtomicLongArray taken;

    private final AtomicInteger unfinished = new AtomicInteger();
    private final AtomicInteger turns = new AtomicInteger();
    private final IdleStrategy callersIdling = idling();
    private volatile int threads = 1;
    private volatile long window;
    private volatile @Nullable Throwable failure;
    private volatile boolean isClosed;

    Workers(List<Partition> partitions) {
        this.partitions = partitions;
        this.taken = new AtomicLongArray(partitions.size());
    }

    /** @param count the caller included */
    void start(int count) {
        for (int next = threads; next < Math.min(count, partitions.size()); next++) {
            int number = next;
            threads = number + 1;
            Thread thread = new Thread(() -> help(number), "jroce-sim-" + number);
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Returns how many turns the nodes took. */
    int runAll() {
        long next = window + 1;
        unfinished.set(partitions.size());
        window = next;
        work(0, next);
        for (callersIdling.reset(); unfinished.get() > 0; ) {
            callersIdling.idle();
        }
        Throwable cause = failure;
        if (cause != null) {
            throw ExceptionUtils.asRuntimeException(cause);
        }
        return turns.getAndSet(0);
    }

    private void help(int thread) {
        IdleStrategy idling = idling();
        for (long done = 0; !isClosed; ) {
            long current = window;
            if (current == done) {
                idling.idle();
            } else {
                work(thread, current);
                done = current;
                idling.reset();
            }
        }
    }

    private void work(int thread, long current) {
        int count = 0;
        for (int own = thread, step = threads; own < partitions.size(); own += step) {
            count += runIfUntaken(own, current);
        }
        for (int other = partitions.size() - 1; other >= 0; other--) {
            count += runIfUntaken(other, current);
        }
        unfinished.addAndGet(-count);
    }

    private int runIfUntaken(int partition, long current) {
        if (taken.get(partition) != current - 1 || !taken.compareAndSet(partition, current - 1, current)) {
            return 0;
        }
        try {
            turns.addAndGet(partitions.get(partition).runBesideOthers());
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        return 1;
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
