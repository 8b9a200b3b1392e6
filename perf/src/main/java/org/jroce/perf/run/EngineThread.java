package org.jroce.perf.run;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jroce.perf.traffic.Traffic;
import org.jspecify.annotations.Nullable;

/** Runs one further engine of {@code --threads}: the tasks that it is given, and between them the NIC alone. */
final class EngineThread implements AutoCloseable {
    /** The longest that a task waits for an idle engine, which is how far apart the engines may start. */
    static final long IDLE_WAIT_NS = TimeUnit.MICROSECONDS.toNanos(500);

    private static final long CHECK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Traffic traffic;
    private final Queue<Task> tasks = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private long nextCheckNs = System.nanoTime();
    private volatile boolean isClosed;
    private volatile @Nullable RuntimeException failure;

    /** Work that needs the engine's own thread. */
    @FunctionalInterface
    interface Task {
        void run() throws InterruptedException;
    }

    EngineThread(Traffic traffic, int number) {
        this.traffic = traffic;
        traffic.afterEachPoll(this::check);
        Thread thread = new Thread(this::run, "jroce-engine-" + number);
        thread.setDaemon(true);
        thread.start();
    }

    /** If the task fails, the result never completes, and {@link #requireRunning} throws. */
    CompletableFuture<Void> submit(Task task) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        tasks.add(() -> {
            task.run();
            done.complete(null);
        });
        return done;
    }

    void requireRunning() {
        RuntimeException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    private void run() {
        try {
            while (true) {
                Task task = tasks.poll();
                if (task == null) {
                    traffic.poll(IDLE_WAIT_NS);
                } else {
                    task.run();
                }
            }
        } catch (InterruptedException e) {
            // It was closed.
        } catch (RuntimeException e) {
            failure = e;
        } catch (Error e) {
            failure = new IllegalStateException("an engine's thread failed: " + e, e);
        } finally {
            ended.complete(null);
        }
    }

    private void check(long nowNs) throws InterruptedException {
        if (isClosed) {
            throw new InterruptedException(); // A real interrupt would close a capture file.
        }
        if (nowNs >= nextCheckNs) {
            nextCheckNs = nowNs + CHECK_INTERVAL_NS;
            traffic.requireHealthy();
        }
    }

    @Override
    public void close() {
        isClosed = true;
        ended.join(); // Even if interrupted, since the device is about to be closed.
    }
}
