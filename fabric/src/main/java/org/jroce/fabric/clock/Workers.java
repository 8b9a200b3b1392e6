package org.jroce.fabric.clock;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.ToIntFunction;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jroce.core.units.Time;
import org.jspecify.annotations.Nullable;

/**
 * Threads that help their caller to run some partitions. Each first runs its own share, whose state its core has in its
 * cache, and then whatever nobody has taken. The caller waits only for partitions that were taken, so a thread that
 * gets no core holds nobody up.
 */
final class Workers implements AutoCloseable {
    private static final int SPINS = 2000;
    private static final int YIELDS = 2000;
    private static final long SHORTEST_PARK_NS = 10 * Time.MICROSECOND_NS;

    private final List<Partition> partitions;

    /** For each partition, the last phase in which a thread has taken it. */
    private final AtomicLongArray taken;

    private final AtomicInteger unfinished = new AtomicInteger();
    private final AtomicInteger sum = new AtomicInteger();
    private final IdleStrategy callersIdling = idling();
    private volatile int threads = 1;
    private volatile Phase phase = new Phase(0, 0, 0, partition -> 0);
    private volatile @Nullable Throwable failure;
    private volatile boolean isClosed;

    private record Phase(long number, int from, int to, ToIntFunction<Partition> task) {}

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

    /** Does a task for each of these partitions, and returns the sum of the results. */
    int run(int from, int to, ToIntFunction<Partition> task) {
        Phase next = new Phase(phase.number + 1, from, to, task);
        unfinished.set(to - from);
        phase = next;
        work(0, next);
        for (callersIdling.reset(); unfinished.get() > 0; ) {
            callersIdling.idle();
        }
        Throwable cause = failure;
        if (cause != null) {
            throw ExceptionUtils.asRuntimeException(cause);
        }
        return sum.getAndSet(0);
    }

    private void help(int thread) {
        IdleStrategy idling = idling();
        for (long done = 0; !isClosed; ) {
            Phase current = phase;
            if (current.number == done) {
                idling.idle();
            } else {
                work(thread, current);
                done = current.number;
                idling.reset();
            }
        }
    }

    private void work(int thread, Phase current) {
        int count = 0;
        int step = threads;
        for (int own = current.from + Math.floorMod(thread - current.from, step); own < current.to; own += step) {
            count += runIfUntaken(own, current);
        }
        for (int other = current.to - 1; other >= current.from; other--) {
            count += runIfUntaken(other, current);
        }
        unfinished.addAndGet(-count);
    }

    private int runIfUntaken(int partition, Phase current) {
        long last = taken.get(partition);
        if (last >= current.number || !taken.compareAndSet(partition, last, current.number)) {
            return 0;
        }
        try {
            sum.addAndGet(current.task.applyAsInt(partitions.get(partition)));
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
