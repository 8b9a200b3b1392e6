package org.jroce.perf.traffic;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jroce.perf.plan.Terms;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Device;
import org.jspecify.annotations.Nullable;

/** One end's traffic. Each {@link #turn} runs the NIC a little, and hands a completion to whom it concerns. */
public final class Traffic {
    /** Long enough to sleep in, and short enough for chores that are due several times a second. */
    public static final long TICK_NS = 1 << 23;

    /** A sleep ends up to this late, so the last of a wait is spent awake. */
    private static final long SLEEP_ERROR_NS = 200_000;

    /** Made once, so that waiting makes no garbage. */
    private static final List<Duration> POWERS_OF_TWO_NS = IntStream.rangeClosed(0, 23)
            .mapToObj(bit -> Duration.ofNanos(1L << bit))
            .toList();

    private final Device device;
    private final Lanes lanes;
    private final @Nullable Verifier verifier;
    private final @Nullable Validator validator;
    private final Outbox outbox;
    private final Inbox inbox;
    private final Completion completion = new Completion();
    private Chore chore = nowNs -> {};

    /** Something to look at between turns. It is called often, and must be cheap when it has nothing to do. */
    @FunctionalInterface
    public interface Chore {
        void run(long nowNs) throws InterruptedException;
    }

    public Traffic(Device device, Lanes lanes) {
        this.device = device;
        this.lanes = lanes;
        this.verifier = lanes.layout().terms().verify() ? new Verifier(lanes) : null;
        Terms terms = lanes.layout().terms();
        this.validator = terms.validates() ? new Validator(lanes, ValidationLayout.of(terms)) : null;
        this.outbox = new Outbox(lanes, verifier);
        this.inbox = new Inbox(lanes, verifier);
    }

    public Lanes lanes() {
        return lanes;
    }

    public Outbox outbox() {
        return outbox;
    }

    public Inbox inbox() {
        return inbox;
    }

    public Optional<Verifier> verifier() {
        return Optional.ofNullable(verifier);
    }

    public Optional<Validator> validator() {
        return Optional.ofNullable(validator);
    }

    public void between(Chore chore) {
        this.chore = chore;
    }

    /** Returns the time, once anything has happened, and at the latest when the wait is over. */
    public long turn(long longestWaitNs) throws InterruptedException {
        if (lanes.completions.poll(completion)) {
            dispatch();
        } else {
            device.awaitActivity(atMost(Math.min(longestWaitNs - SLEEP_ERROR_NS, TICK_NS)));
        }
        if (validator != null) {
            validator.scan();
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        long nowNs = System.nanoTime();
        chore.run(nowNs);
        return nowNs;
    }

    public void runFor(Duration time) throws InterruptedException {
        long nowNs = System.nanoTime();
        long endNs = nowNs + time.toNanos();
        while (nowNs < endNs) {
            nowNs = turn(endNs - nowNs + SLEEP_ERROR_NS);
        }
    }

    /** Handles the completions that are there. */
    public void catchUp() throws InterruptedException {
        while (lanes.completions.poll(completion)) {
            dispatch();
        }
    }

    private void dispatch() throws InterruptedException {
        if (completion.status() == CompletionStatus.FLUSHED) {
            return; // The cause is told by another completion, an event, or the peer's leaving.
        }
        if (!completion.isSuccess()) {
            lanes.requireHealthy();
            throw new RunFailure("the peer sent a message that is too long for this end. Give both the same -s");
        }
        if (completion.kind() == CompletionKind.RECEIVE || completion.kind() == CompletionKind.RECEIVE_WRITE) {
            inbox.onCompletion(completion);
        } else {
            outbox.onCompletion(completion);
        }
    }

    private static Duration atMost(long ns) {
        return ns <= 0 ? Duration.ZERO : POWERS_OF_TWO_NS.get(Long.SIZE - 1 - Long.numberOfLeadingZeros(ns));
    }
}
