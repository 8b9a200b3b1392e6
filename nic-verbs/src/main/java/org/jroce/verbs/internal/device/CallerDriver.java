package org.jroce.verbs.internal.device;

import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jroce.core.units.Time;
import org.jroce.transport.engine.Engine;
import org.jspecify.annotations.Nullable;

/** Runs the engine on the thread that polls or waits, so a debugger can follow a request from post to completion. */
public final class CallerDriver implements Driver {
    /** A sleep in the kernel does not notice an interrupt, so it is kept short. */
    private static final long LONGEST_SLEEP_NS = 100 * Time.MILLISECOND_NS;

    private final Engine engine;
    private final Idler idler;

    /** Held for each pass, so that another thread cannot close the link, and unmap its memory, in the middle of one. */
    private ReentrantLock turn = new ReentrantLock(true);

    /** The other end of an in-memory pair, which nobody else would run. */
    private volatile @Nullable CallerDriver partner;

    private volatile boolean closed;

    public CallerDriver(Engine engine, long busyPollNs) {
        this.engine = engine;
        this.idler = new Idler(busyPollNs);
    }

    /** From now on, running either runs both. */
    public void pairWith(CallerDriver other) {
        other.turn = turn;
        partner = other;
        other.partner = this;
    }

    @Override
    public <T> T call(Supplier<T> task) {
        takeTurn();
        try {
            engine.drainPosts();
            return task.get();
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void requireOutsideEngine() {
        if (turn.isHeldByCurrentThread()) {
            throw new IllegalStateException("a trace consumer must not call into its own device");
        }
    }

    @Override
    public void requireRunning() {
        if (closed) {
            throw new IllegalStateException("the device is closed");
        }
    }

    @Override
    public void onPosted() {
        // The next pass finds it.
    }

    @Override
    public int progress() {
        takeTurn();
        try {
            CallerDriver other = partner;
            int work = engine.doWork();
            int partnerWork = other == null ? 0 : other.engine.doWork();
            if (partnerWork > 0) {
                work += partnerWork + engine.doWork(); // Its answer is here already.
            }
            if (work > 0) {
                idler.onWork();
            }
            return work;
        } finally {
            turn.unlock();
        }
    }

    @Override
    public boolean await(BooleanSupplier condition, long timeoutNs) throws InterruptedException {
        long startNs = engine.clockNs();
        while (!condition.getAsBoolean()) {
            int work = progress();
            long leftNs = timeoutNs - (engine.clockNs() - startNs);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (leftNs <= 0) {
                return condition.getAsBoolean();
            }
            if (work == 0) {
                idle(Math.min(leftNs, LONGEST_SLEEP_NS));
            }
        }
        return true;
    }

    private void idle(long longestNs) {
        takeTurn();
        try {
            long nowNs = engine.clockNs();
            long idleNs = Math.min(longestNs, untilDeadlineNs());
            if (idler.spinOrSleep(nowNs, nowNs + idleNs)) {
                engine.sleep(idleNs);
            }
        } finally {
            turn.unlock();
        }
    }

    private long untilDeadlineNs() {
        CallerDriver other = partner;
        long ownNs = engine.nextDeadlineNs() - engine.clockNs();
        long partnerNs = other == null ? Time.NEVER : other.engine.nextDeadlineNs() - other.engine.clockNs();
        return Math.max(0, Math.min(ownNs, partnerNs));
    }

    private void takeTurn() {
        if (turn.isLocked()) {
            requireOutsideEngine();
            engine.link().wake(); // Whoever has it may be asleep.
        }
        turn.lock();
        if (closed) {
            turn.unlock();
            requireRunning();
        }
    }

    @Override
    public void close() {
        takeTurn();
        try {
            closed = true;
            CallerDriver other = partner;
            if (other != null) {
                other.partner = null;
            }
            engine.onClose();
        } finally {
            turn.unlock();
        }
    }
}
