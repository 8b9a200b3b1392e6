package org.jroce.verbs.internal.device;

import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jroce.transport.engine.Engine;
import org.jspecify.annotations.Nullable;

/**
 * Runs the engine on a thread of its own. Application threads reach it through the ring of posts and a queue of control
 * calls, and wake it if it sleeps. It wakes those that wait for a completion. No lock is shared with it.
 */
public final class ThreadDriver implements Driver {
    private final Engine engine;
    private final Idler idler;
    private final Thread thread;
    private final Queue<Runnable> calls = new ConcurrentLinkedQueue<>();
    private final ThreadLocal<Waiter> waiterOfThread = ThreadLocal.withInitial(this::newWaiter);
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile Waiter[] waiters = {};
    private volatile boolean running = true;
    private volatile boolean asleep;

    private static final class Waiter {
        final Thread thread = Thread.currentThread();
        volatile @Nullable BooleanSupplier condition;
    }

    public ThreadDriver(Engine engine, long busyPollNs) {
        this.engine = engine;
        this.idler = new Idler(busyPollNs);

        this.thread = new Thread(this::run, engine.roleName());
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        try (AutoCloseable link = engine::onClose) {
            while (running) {
                runOnce();
            }
        } catch (Throwable e) {
            stopped.completeExceptionally(e);
        } finally {
            stopped.complete(null);
            Stream.of(waiters).forEach(waiter -> LockSupport.unpark(waiter.thread));
        }
    }

    private void runOnce() {
        if (engine.doWork() + runCalls() > 0) {
            idler.onWork();
            wakeWaiters();
        } else if (idler.spinOrSleep(engine.clockNs(), engine.nextDeadlineNs())) {
            sleep();
        }
    }

    private int runCalls() {
        Runnable call = calls.poll();
        if (call == null) {
            return 0;
        }
        engine.drainPosts();
        call.run();
        return 1;
    }

    private void sleep() {
        asleep = true;
        if (running && calls.isEmpty() && engine.posts().size() == 0) {
            engine.sleep(Math.max(0, engine.nextDeadlineNs() - engine.clockNs()));
        }
        asleep = false;
    }

    private void wakeWaiters() {
        VarHandle.fullFence(); // Either we see the waiter, or it sees our completions.
        for (Waiter waiter : waiters) {
            BooleanSupplier condition = waiter.condition;
            if (condition != null && condition.getAsBoolean()) {
                LockSupport.unpark(waiter.thread);
            }
        }
    }

    @Override
    public <T> T call(Supplier<T> task) {
        requireOutsideEngine();
        CompletableFuture<T> result = CompletableFuture.supplyAsync(task, calls::add);
        onPosted();
        CompletableFuture.anyOf(result, stopped)
                .exceptionally(failure -> failure)
                .join();
        if (!result.isDone()) {
            requireRunning();
        }
        return join(result);
    }

    @Override
    public void requireOutsideEngine() {
        if (Thread.currentThread().equals(thread)) {
            throw new IllegalStateException("a trace consumer must not call into its own device");
        }
    }

    @Override
    public void onPosted() {
        VarHandle.fullFence(); // Either we see that it sleeps, or it sees what we posted.
        if (asleep) {
            engine.link().wake();
        }
    }

    @Override
    public int progress() {
        requireRunning();
        return 0;
    }

    @Override
    public boolean await(BooleanSupplier condition, long timeoutNs) throws InterruptedException {
        long startNs = System.nanoTime();
        Waiter waiter = waiterOfThread.get();
        waiter.condition = condition;
        try {
            while (!condition.getAsBoolean()) {
                requireRunning();
                long leftNs = timeoutNs - (System.nanoTime() - startNs);
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (leftNs <= 0) {
                    return false;
                }
                LockSupport.parkNanos(leftNs);
            }
            return true;
        } finally {
            waiter.condition = null;
        }
    }

    @Override
    public boolean awaitWith(List<Driver> others, BooleanSupplier condition, long timeoutNs)
            throws InterruptedException {
        if (others.isEmpty()) {
            return await(condition, timeoutNs);
        }
        if (!(others.get(0) instanceof ThreadDriver next)) {
            throw new IllegalArgumentException(CANNOT_SHARE_WAIT);
        }
        // Each engine gets this thread as a waiter, and the last driver parks the thread.
        Waiter waiter = waiterOfThread.get();
        waiter.condition = condition;
        try {
            boolean isTrue = next.awaitWith(
                    others.subList(1, others.size()), () -> stopped.isDone() || condition.getAsBoolean(), timeoutNs);
            requireRunning();
            return isTrue;
        } finally {
            waiter.condition = null;
        }
    }

    @Override
    public void close() {
        running = false;
        onPosted();
        awaitStop();
    }

    /** A thread registers once, so that waiting makes no garbage. */
    private synchronized Waiter newWaiter() {
        Waiter waiter = new Waiter();
        waiters = Stream.concat(Stream.of(waiters).filter(other -> other.thread.isAlive()), Stream.of(waiter))
                .toArray(Waiter[]::new);
        return waiter;
    }

    @Override
    public void requireRunning() {
        if (stopped.isDone()) {
            awaitStop();
            throw new IllegalStateException("the device is closed");
        }
    }

    /** A new exception each time, since one cannot be suppressed by itself when a close follows a failure. */
    private void awaitStop() {
        try {
            stopped.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UncheckedIOException cause) {
                throw new UncheckedIOException(cause.getMessage(), cause.getCause());
            }
            throw new IllegalStateException("the device's engine has stopped: " + e.getCause(), e.getCause());
        }
    }

    private static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
