package org.jroce.verbs.internal.device;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jroce.core.units.Time;
import org.jroce.transport.engine.Engine;
import org.jspecify.annotations.Nullable;

/** Runs the engine on the thread that polls or waits, so a debugger can follow a request from post to completion. */
public final class CallerDriver implements Driver {
    private final Engine engine;
    private final Idler idler;

    /** The other end of an in-memory pair, which nobody else would run. */
    private @Nullable CallerDriver partner;

    public CallerDriver(Engine engine, long busyPollNs) {
        this.engine = engine;
        this.idler = new Idler(busyPollNs);
    }

    /** From now on, running either runs both. */
    public void pairWith(CallerDriver other) {
        partner = other;
        other.partner = this;
    }

    @Override
    public <T> T call(Supplier<T> task) {
        engine.drainPosts();
        return task.get();
    }

    @Override
    public void onPosted() {
        // The next pass finds it.
    }

    @Override
    public int progress() {
        int work = engine.doWork() + (partner == null ? 0 : partner.engine.doWork());
        if (work > 0) {
            idler.onWork();
        }
        return work;
    }

    @Override
    public boolean await(BooleanSupplier condition, long timeoutNs) throws InterruptedException {
        long startNs = engine.clockNs();
        while (!condition.getAsBoolean()) {
            int work = progress();
            long nowNs = engine.clockNs();
            long leftNs = timeoutNs - (nowNs - startNs);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (leftNs <= 0) {
                return condition.getAsBoolean();
            }
            if (work == 0 && idler.spinOrSleep(nowNs)) {
                long sleepNs = Math.min(leftNs, untilDeadlineNs());
                // A sleep in the kernel does not notice an interrupt, so it is kept short.
                engine.link().await(Math.min(sleepNs, 100 * Time.MILLISECOND_NS));
            }
        }
        return true;
    }

    private long untilDeadlineNs() {
        long ownNs = engine.nextDeadlineNs() - engine.clockNs();
        long partnerNs = partner == null ? Time.NEVER : partner.engine.nextDeadlineNs() - partner.engine.clockNs();
        return Math.max(0, Math.min(ownNs, partnerNs));
    }

    @Override
    public void close() {
        if (partner != null) {
            partner.partner = null;
        }
        engine.onClose();
    }
}
