package org.jroce.perf.run;

import java.util.concurrent.TimeUnit;
import org.jroce.perf.measure.Schedule;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.perf.traffic.Traffic;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Decides when a bandwidth test posts its requests: as soon as there is room, or at the rate limit. */
final class SendPacer {
    /** How far behind the schedule the sender may fall and still catch up. The engine's pacer uses the same. */
    private static final long CATCH_UP_NS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final double SLOWEST_PACE_BPS = 1000;

    private final RunContext run;
    private final TestParameters test;
    private final Traffic traffic;
    private final MessageSender sender;
    private @Nullable Schedule schedule;

    /** The payload rate at which a message's packets leave; infinite if they are not spread. */
    private double spreadBps = Double.POSITIVE_INFINITY;

    /** The first message is due at once. */
    SendPacer(RunContext run, int messageBytes) {
        this.run = run;
        this.test = run.test();
        this.traffic = run.traffic();
        this.sender = traffic.sender();
        RateLimit rateLimit = run.plan().rateLimit();
        this.schedule = rateLimit == null ? null : scheduleFor(rateLimit, messageBytes);
    }

    /**
     * Without a burst size each QP gets a message in turn, and the NIC spreads its packets over the time to the next.
     */
    private Schedule scheduleFor(RateLimit rateLimit, int size) {
        double perSecond = rateLimit.messagesPerSecond(size) * run.qps().all().size() / test.queuePairs();
        boolean spreads = rateLimit.burstMessages() == 0;
        if (spreads && test.transport() != Transport.UD && !test.operation().isReadOrAtomic()) {
            double bitsPerSecond = 8.0 * size * perSecond;
            boolean paces = size > run.peerInfo().pathMtuBytes() && bitsPerSecond >= SLOWEST_PACE_BPS;
            spreadBps = paces ? bitsPerSecond : Double.POSITIVE_INFINITY;
            run.qps().all().forEach(testQp -> testQp.qp().pace(spreadBps));
        }
        return new Schedule(perSecond, Math.max(1, rateLimit.burstMessages()), CATCH_UP_NS, System.nanoTime());
    }

    /** Posts what is due, runs the NIC a little, and returns the time. */
    long step(long nowNs) throws InterruptedException {
        while (sender.hasRoom()) {
            if (schedule == null) {
                sender.postNext();
            } else if (schedule.dueNs() <= nowNs) {
                if (test.queuePairs() > 1 && spreadBps != Double.POSITIVE_INFINITY) {
                    sender.nextQp().pace(spreadBps); // Restarts the pacer, so that idle time earns no burst.
                }
                schedule.onSent(sender.postNext(), nowNs);
            } else {
                return traffic.poll(schedule.dueNs() - nowNs);
            }
        }
        return traffic.poll(Traffic.TICK_NS);
    }

    /** Stops sending, except for the signalled requests that must still be posted. Those ignore the rate limit. */
    void stop() {
        sender.stop();
        schedule = null;
    }
}
