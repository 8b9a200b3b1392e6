package org.jroce.verbs.internal.device;

import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.agrona.collections.ArrayUtil;
import org.jroce.core.units.Time;
import org.jroce.transport.engine.Engine;

/** Runs the engine on the thread that polls or waits, so a debugger can follow a request from post to completion. */
public final class CallerDriver implements Driver {
    /** A sleep in the kernel does not notice an interrupt, so it is kept short. */
    private static final long LONGEST_SLEEP_NS = 100 * Time.MILLISECOND_NS;

    /** A frame for another device of the group does not end a sleep on this device's link. */
    private static final long LONGEST_GROUP_SLEEP_NS = Time.MILLISECOND_NS;

    private final Engine engine;
    private final Idler idler;

    private final Group group;
    private final ReentrantLock turn;
    private volatile boolean closed;

    /** Devices of one network in memory. Running one of them runs all, since no other thread would. */
    public static final class Group {
        /** Held for each pass, so that another thread cannot close a link, and unmap its memory, during one. */
        private final ReentrantLock turn = new ReentrantLock(true);

        private volatile CallerDriver[] members = {};
    }

    public CallerDriver(Engine engine, long busyPollNs, Group group) {
        this.engine = engine;
        this.idler = new Idler(busyPollNs);
        this.group = group;
        this.turn = group.turn;
        takeTurn();
        group.members = ArrayUtil.add(group.members, this);
        turn.unlock();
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
            int work = engine.doWork();
            int othersWork = 0;
            for (CallerDriver member : group.members) {
                othersWork += member.equals(this) ? 0 : member.engine.doWork();
            }
            if (othersWork > 0) {
                work += othersWork + engine.doWork(); // Their answers are here already.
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
                idle(Math.min(leftNs, group.members.length > 1 ? LONGEST_GROUP_SLEEP_NS : LONGEST_SLEEP_NS));
            }
        }
        return true;
    }

    @Override
    public boolean awaitWith(List<Driver> others, BooleanSupplier condition, long timeoutNs)
            throws InterruptedException {
        if (!others.stream().allMatch(other -> other instanceof CallerDriver caller && caller.group.equals(group))) {
            throw new IllegalArgumentException(CANNOT_SHARE_WAIT);
        }
        return await(condition, timeoutNs);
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
        long soonestNs = Time.NEVER;
        for (CallerDriver member : group.members) {
            soonestNs = Math.min(soonestNs, member.engine.nextDeadlineNs() - member.engine.clockNs());
        }
        return Math.max(0, soonestNs);
    }

    private void takeTurn() {
        if (turn.isLocked()) {
            requireOutsideEngine();
            engine.link().wake(); // The thread that has the turn may be asleep.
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
            group.members = ArrayUtil.remove(group.members, this);
            engine.onClose();
        } finally {
            turn.unlock();
        }
    }
}
