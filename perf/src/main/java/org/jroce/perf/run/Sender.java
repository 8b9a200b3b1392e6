package org.jroce.perf.run;

import java.util.concurrent.TimeUnit;
import org.jroce.perf.measure.Schedule;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Outbox;
import org.jroce.perf.traffic.Traffic;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Posts the requests of one size of a bandwidth test, as fast as there is room or at the set load. */
final class Sender {
    /** As in the engine's pacer. */
    private static final long CATCH_UP_NS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final double SLOWEST_PACE_BPS = 1000;

    private final Run run;
    private final Terms terms;
    private final Traffic traffic;
    private final Outbox outbox;
    private @Nullable Schedule schedule;

    /** The payload rate at which a message's packets leave; infinite if they are not spread. */
    private double spreadBps = Double.POSITIVE_INFINITY;

    /** The first message is due at once. */
    Sender(Run run, int messageBytes) {
        this.run = run;
        this.terms = run.terms();
        this.traffic = run.traffic();
        this.outbox = traffic.outbox();
        Load load = run.plan().load();
        this.schedule = load == null ? null : scheduleFor(load, messageBytes);
    }

    /**
     * Without a burst size each QP gets a message in turn, and the NIC spreads its packets over the time to the next.
     */
    private Schedule scheduleFor(Load load, int size) {
        double perSecond = load.messagesPerSecond(size);
        boolean spreads = load.burstMessages() == 0;
        if (spreads && terms.transport() != Transport.UD && !terms.operation().isReadOrAtomic()) {
            double bitsPerSecond = 8.0 * size * perSecond;
            boolean paces = size > run.opening().pathMtuBytes() && bitsPerSecond >= SLOWEST_PACE_BPS;
            spreadBps = paces ? bitsPerSecond : Double.POSITIVE_INFINITY;
            run.lanes().all().forEach(lane -> lane.qp().pace(spreadBps));
        }
        return new Schedule(perSecond, Math.max(1, load.burstMessages()), CATCH_UP_NS, System.nanoTime());
    }

    /** Posts what is due, runs the NIC a little, and returns the time. */
    long step(long nowNs) throws InterruptedException {
        while (outbox.hasRoom()) {
            if (schedule == null) {
                outbox.postNext();
            } else if (schedule.dueNs() <= nowNs) {
                if (terms.queuePairs() > 1 && spreadBps != Double.POSITIVE_INFINITY) {
                    outbox.nextQp().pace(spreadBps); // Anew, or it would make up for the turns of the others.
                }
                schedule.onSent(outbox.postNext(), nowNs);
            } else {
                return traffic.turn(schedule.dueNs() - nowNs);
            }
        }
        return traffic.turn(Traffic.TICK_NS);
    }

    /** What is still needed to learn of the last completions leaves at once. */
    void stop() {
        outbox.stop();
        schedule = null;
    }
}
